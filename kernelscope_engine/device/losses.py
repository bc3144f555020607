"""What to say of a worker that crashed, or that passed its deadline."""

import signal
from collections.abc import Mapping

from kernelscope_engine.device.stages import Stage

# A process on Windows ends with a status code. Each is given the signal that means the same.
_WINDOWS_STATUS = {
    0xC0000005: ("Access violation", "SIGSEGV"),
    0xC00000FD: ("Stack overflow", "SIGSEGV"),
    0xC0000374: ("Heap corruption", "SIGSEGV"),
    0xC0000094: ("Integer division by zero", "SIGFPE"),
    0xC0000095: ("Integer overflow", "SIGFPE"),
    0xC000001D: ("Illegal instruction", "SIGILL"),
    0xC0000409: ("Aborted", "SIGABRT"),
    0xC0000017: ("Out of memory", "SIGKILL"),
    0xC000013A: ("Interrupt", "SIGINT"),
}
_RUN_AGAIN = "run again, and if it repeats, choose another device"
_STRAY = "look for a stray pointer or a very large private array, or choose another device"
_KERNELS_FAULTS = {"SIGFPE": "look for a division by zero", "SIGSEGV": _STRAY, "SIGBUS": _STRAY}
_FROM_OUTSIDE = {
    "SIGKILL": "memory may have run out, so use a smaller size",
    "SIGINT": "run again",
    "SIGTERM": "run again",
}
_TOOLS_FAULTS = {
    Stage.LOADING: "update the driver or choose another device",
    Stage.PARSING: "that is the parser's fault, so simplify the longest or deepest expression",
    Stage.BUILDING: "that is the compiler's fault, so word the kernel another way or choose "
    "another device",
    Stage.REFERENCE: "look for what in it ends the process",
    # A kernel that crashes at once is gone before its start is seen.
    Stage.STARTING: "the fault is its compiler's or the kernel's, and another device tells which",
}
_DELAYS = {
    Stage.LOADING: "run again",
    Stage.PARSING: "shorten the source",
    Stage.BUILDING: "shorten the kernel",
    Stage.STARTING: "shorten the kernel",
    Stage.RUNNING: "look for an endless loop, use a smaller size",
    Stage.REFERENCE: "look for an endless loop in it, use whole arrays in place of loops",
    Stage.OTHER: "use a smaller size",
}
_FAIR_SHARE = 0.2  # of the deadline; a stage that had less was cut short by an earlier one


def after_crash(exit_code: int, stage: Stage) -> str:
    cause, name = _WINDOWS_STATUS.get(exit_code) or _other_ending(exit_code)
    fault = _KERNELS_FAULTS.get(name) if stage is Stage.RUNNING else _TOOLS_FAULTS.get(stage)
    fix = _FROM_OUTSIDE.get(name) or fault or _RUN_AGAIN
    return f"The device's worker crashed ({cause}) {stage.value}; {fix}."


def after_deadline(seconds: float, last: Stage, spent: Mapping[Stage, float]) -> str:
    had_time = spent.get(last, 0) >= _FAIR_SHARE * seconds
    stage = last if had_time else max(spent, key=spent.__getitem__)
    return (
        f"The device gave no answer in {seconds:g} s and was stopped. The time went by "
        f"{stage.value}; {_DELAYS[stage]}, or raise KERNELSCOPE_DEADLINE."
    )


def _other_ending(exit_code: int) -> tuple[str, str]:
    for each in signal.Signals:
        if each == -exit_code:
            return signal.strsignal(each) or each.name, each.name
    return f"status 0x{exit_code:X}" if exit_code > 0xFFFF else f"exit code {exit_code}", ""
