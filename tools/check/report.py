"""What a check found, and how to see a case again."""

import shlex
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import urlencode

from kernelscope_engine.base.release import VERSION
from kernelscope_engine.base.words import byte_size, count, times
from kernelscope_engine.device.info import Device
from tools.check.case import Case

Status = Literal["pass", "fail", "unsupported"]
WORDS: dict[Status, str] = {"pass": "pass", "fail": "fail", "unsupported": "not supported"}


@dataclass(frozen=True)
class WrongValue:
    index: tuple[int, ...]
    got: float
    expected: float
    got_bits: str  # two NaNs, or two zeros, can differ only here
    expected_bits: str
    allowed: float  # error; 0 where the values must be equal

    @property
    def cells(self) -> tuple[str, str, str, str]:
        return (
            str(list(self.index)),
            f"{_digits(self.got)} ({self.got_bits})",
            f"{_digits(self.expected)} ({self.expected_bits})",
            f"{self.allowed:.2g}",
        )


WRONG_VALUE_HEADINGS = ("Index", "Got", "Expected", "Error allowed")


@dataclass(frozen=True)
class Result:
    case: Case
    status: Status
    reason: str = ""
    call: str = ""  # the one that did not pass
    wrong_count: int = 0
    first_wrong: tuple[WrongValue, ...] = ()
    log: str = ""  # the driver's own words


@dataclass(frozen=True)
class Report:
    device: Device
    results: tuple[Result, ...]
    seconds: float
    date: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    baseline: Mapping[str, Status] | None = None  # an earlier report's cases

    def having(self, status: Status) -> list[Result]:
        return [result for result in self.results if result.status == status]

    @property
    def regressions(self) -> dict[str, str]:
        """What became of the cases that passed in the baseline, and no longer do."""
        now = {result.case.name: result.status for result in self.results}
        passed = (name for name, status in (self.baseline or {}).items() if status == "pass")
        return {name: now.get(name, "missing") for name in passed if now.get(name) != "pass"}

    @property
    def is_good(self) -> bool:
        """A failure that the baseline has too is known, and does not count."""
        before = [(self.baseline or {}).get(each.case.name) for each in self.having("fail")]
        return not self.regressions and all(status == "fail" for status in before)

    @property
    def by_kernel(self) -> dict[str, list[Result]]:
        kernels = defaultdict(list)
        for result in self.results:
            kernels[result.case.kernel].append(result)
        return dict(kernels)

    @property
    def unsupported_by_reason(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for result in self.having("unsupported"):
            names[result.reason].append(result.case.name)
        return dict(names)

    @property
    def summary(self) -> str:
        passed, failed, unsupported = (len(self.having(status)) for status in WORDS)
        return (
            f"{count(len(self.results), 'case')} of {count(len(self.by_kernel), 'kernel')} in "
            f"{self.seconds:.1f} s: {passed} passed, {failed} failed, {unsupported} not supported."
        )

    @property
    def stamp(self) -> str:
        return f"Checked by Kernelscope {VERSION} on {self.date[:10]} at {self.date[11:16]} UTC."

    @property
    def limits(self) -> dict[str, str]:
        device = self.device
        return {
            "Version": device.version,
            "Work-group": f"up to {device.max_group_size:,} work-items, "
            f"within {times(device.max_group_shape)}",
            "Local memory": byte_size(device.local_memory_bytes),
            "Largest buffer": byte_size(device.max_buffer_bytes),
            "Global memory": "shared with the host" if device.shares_host_memory else "its own",
        }

    def command(self, case: Case) -> str:
        return shlex.join(
            ["kernelscope", "check", "--case", case.name, "--device", str(self.device)]
        )

    def query(self, case: Case) -> str:
        """What follows /device in the link that runs this case alone."""
        return "?" + urlencode({"case": case.name, "device": str(self.device)})


def _digits(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.9g}"
