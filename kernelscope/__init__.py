"""Run OpenCL kernels, check them against NumPy and record what they do."""

from typing import TYPE_CHECKING

from kernelscope.errors import DeviceError, InputError
from kernelscope.running import Run
from kernelscope.tracing.recording import record
from kernelscope.tracing.trace import Finding, Trace

if TYPE_CHECKING:
    import ops
else:

    def __getattr__(name: str) -> object:
        if name == "ops":
            from kernelscope.locate import import_ops

            return import_ops()
        raise AttributeError(f"module 'kernelscope' has no attribute {name!r}")


__all__ = ["DeviceError", "Finding", "InputError", "Run", "Trace", "ops", "record"]
