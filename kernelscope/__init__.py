"""Run OpenCL kernels, check them against NumPy and record what they do."""

from typing import TYPE_CHECKING

from kernelscope import locate

locate.import_engine()

from kernelscope import display
from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.record.recording import record
from kernelscope_engine.tracing.trace import Finding, Trace

# Jupyter asks an object to draw itself, but these two lie below the player.
Run._repr_html_ = display.run_as_html  # type: ignore[attr-defined]
Trace._repr_html_ = display.trace_as_html  # type: ignore[attr-defined]

if TYPE_CHECKING:
    import ops
else:

    def __getattr__(name: str) -> object:
        if name == "ops":
            return locate.import_ops()
        raise AttributeError(f"module 'kernelscope' has no attribute {name!r}")


__all__ = ["DeviceError", "Finding", "InputError", "Run", "Trace", "ops", "record"]
