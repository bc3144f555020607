"""The two errors that callers handle. Each message names the cause and the fix."""

import re

_COMPLAINT = re.compile(r"\b(error|fatal|Cannot find symbol)\b")


class InputError(ValueError):
    """An argument, a setting or a kernel construct that cannot be used."""


class TooLargeForDeviceError(InputError):
    """Another device might run it."""


class DeviceError(RuntimeError):
    """A failed build or device. `log` holds the compiler's or the driver's own words."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class BuildError(DeviceError):
    """The compiler refused the source. The device itself is well."""

    @classmethod
    def from_log(cls, log: str) -> "BuildError":
        first = next((line for line in log.splitlines() if _COMPLAINT.search(line)), "")
        cause = first.strip() or "the compiler gave no reason"
        return cls(f"The kernel did not build ({cause}); correct the source.", log)
