"""Times a user's kernel at a real size, once a recording at the form's size has shown it safe."""

import re
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import numpy as np

from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.base.limits import MAX_TIMED_BYTES
from kernelscope_engine.base.words import count, number
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program, work_size
from kernelscope_engine.device.pool import Pool
from kernelscope_engine.run.unrecorded import junk_left, time_launch
from kernelscope_engine.tracing.record.checking import longest_chain
from kernelscope_engine.tracing.record.recording import sendable_args
from kernelscope_engine.tracing.trace import FindingKind, Trace
from tools.workbench.arguments import Filling, outputs_of
from tools.workbench.running import Plan, plan_of, run_plan
from tools.workbench.setup import Setup
from tools.workbench.sizes import read_named_sizes
from tools.workbench.varying import free_sizes, sizes_text, varied

MOST_VALUES = 8
_LARGE, _LARGE_IF_IT_LOOPS = 1 << 22, 1 << 18  # elements in a buffer
# Any other could crash or hang a device, once the recorder no longer steps in.
_HARMLESS: set[FindingKind] = {"race", "unwritten", "wrong_value"}


@dataclass(frozen=True)
class Timed:
    """`unchecked` has no reference. `wrong` has a time that is no result, and `untimed` none."""

    status: Literal["right", "unchecked", "wrong", "untimed"]
    reason: str = ""
    seconds: Sequence[float] = ()
    nbytes: int = 0

    @property
    def is_sound(self) -> bool:
        return self.status in ("right", "unchecked")

    @property
    def quartiles(self) -> tuple[float, float, float]:
        low, median, high = map(float, np.percentile(self.seconds, [25, 50, 75]))
        return low, median, high

    @property
    def median(self) -> float:
        return self.quartiles[1]

    @property
    def rate(self) -> str:
        if not self.median:
            return "too quick for the device's clock"
        gigabytes = self.nbytes / 1e9 / self.median
        return f"{number(round(gigabytes) if gigabytes >= 100 else gigabytes, 3)} GB/s"

    @property
    def spread(self) -> str:
        low, _, high = self.quartiles
        runs = count(len(self.seconds), "run")
        return f"the middle half of {runs} took {duration(low)} to {duration(high)}"


def duration(seconds: float) -> str:
    scale, unit = next(
        (s, u)
        for s, u in ((1, "s"), (1e3, "ms"), (1e6, "µs"))
        if seconds * s >= 0.9995 or u == "µs"
    )
    return f"{number(seconds * scale, 3)} {unit}"


def fine_print(programs: Iterable[Program]) -> str:
    """What a reader must know of how these were timed."""
    texts = [(each.language, text) for each in programs for text in each.files.values()]
    is_cuda = any(language == "cuda" for language, _ in texts)
    has_hints = any(re.search(r"pragma\W+unroll", text, re.IGNORECASE) for _, text in texts)
    return (
        "GB/s counts the whole of each buffer: once if it is read or written, and twice if both."
        + " CUDA is timed as its translation into OpenCL." * is_cuda
        + " Hints to unroll are left out." * has_hints
    )


def usual_real_sizes(plan: Plan, trace: Trace) -> str:
    """The form's sizes, doubled so that tiles still fit, until a buffer outgrows a small cache."""
    if not (sizes := free_sizes(plan)):
        return ""
    is_looping = len(trace.events) >= min(sizes.values()) * prod(trace.global_size) > 0
    most, texts = _LARGE_IF_IT_LOOPS if is_looping else _LARGE, _shapes(plan)
    with suppress(InputError):
        for _ in range(_LARGE.bit_length()):
            doubled = {name: 2 * size for name, size in sizes.items()}
            scope = varied(plan, doubled).scope
            if max((prod(scope.sizes("", text)) for text in texts), default=most + 1) > most:
                break
            sizes = doubled
    return sizes_text(sizes)


def _shapes(plan: Plan) -> list[str]:
    texts = (each.text for each in plan.given.values() if isinstance(each, Filling))
    return [text for text in texts if plan.scope.names_in(text)]


def read_values(text: str) -> list[str]:
    """Of a sweep, such as `4, 8, 16` or `8x8 16x16`."""
    values = re.split(r"[,;\s]+", re.sub(r"\s*([x×*])\s*(?=\d)", r"\1", text).strip(",; \t\n"))
    if not all(values) or len(set(values)) > MOST_VALUES:
        raise InputError(
            f"The values to try are {text[:40]!r}; give 1 to {MOST_VALUES}, such as 4, 8, 16."
        )
    return list(dict.fromkeys(values))


def time_setups(
    setups: Sequence[Setup],
    device: Device,
    sizes: str,
    vary: str = "",
    values: Sequence[str] = ("",),
    progress: Callable[[int, int, str], object] = lambda done, total, name: None,
) -> Generator[list[Timed], None, None]:
    """Each setup's times, for each value of `vary`: a define, a named size or `varying.GROUP`.

    The setups take turns, so that a busy spell on the machine slows them alike.
    """
    real, pool = read_named_sizes(sizes), Pool(device.driver, places=1)
    real.pop(vary, None)
    try:
        for done, value in enumerate(values):
            row: list[Timed] = []
            for setup in setups:
                progress(done * len(setups) + len(row), len(values) * len(setups), value)
                try:
                    row.append(_timed(pool, plan_of(setup, device), real, vary, value))
                except (InputError, DeviceError) as error:
                    row.append(Timed("untimed", str(error)))
                if not row[-1].is_sound:
                    pool.stop_idle()  # it may have overwritten anything there
            yield row
    finally:
        pool.stop_idle()


def _timed(pool: Pool, plan: Plan, real: dict[str, str], vary: str, value: str) -> Timed:
    known = {*read_named_sizes(plan.setup.sizes), *free_sizes(plan)}
    if unknown := sorted(real.keys() - known):
        raise InputError(f"No shape of its form uses a size called {unknown[0]}; name one so.")
    swept = {vary: value} if vary else {}
    small, large = varied(plan, swept), varied(plan, real | swept)
    trace = run_plan(small)
    if harmful := [each for each in trace.findings if each.kind not in _HARMLESS]:
        return Timed("untimed", f"Unrecorded, this could crash the device: {harmful[0].message}")
    total, local = large.launch()
    args = sendable_args(large.args(MAX_TIMED_BYTES))
    launch = large.program, large.kernel, (work_size("The launch", total), local), args
    steps = _chain_at_scale(trace, args)
    compared = {each.buffer for each in trace.comparisons}
    junk = (name for name in outputs_of(plan.slots, plan.given) if name not in compared)
    outputs = [name for name in junk if not junk_left(trace.before[name], trace.buffers[name])]
    laps = pool.call(time_launch, plan.device, *launch, large.reference(), steps, outputs)
    accesses = (trace.events["is_store"] == is_store for is_store in (False, True))
    moved = [name for kind in accesses for name in np.unique(trace.events["buffer"][kind])]
    nbytes = sum(laps.nbytes.get(name, 0) for name in moved)
    if laps.fault or trace.findings:
        reason = trace.findings[0].message if trace.findings else f"At this size: {laps.fault}"
        return Timed("wrong", reason, laps.seconds, nbytes)
    is_checked = trace.comparisons and all(note.kind != "unchecked" for note in trace.notes)
    return Timed("right" if is_checked else "unchecked", "", laps.seconds, nbytes)


def _chain_at_scale(trace: Trace, args: Mapping[str, Any]) -> int:
    """A guess: it grows as a matrix's side does, or as the inputs outgrow the result."""
    shapes = [(small.shape, np.shape(args[name])) for name, small in trace.before.items()]
    buffers = [prod(large) / prod(small) for small, large in shapes] or [1]
    axes = [b / a for small, large in shapes for a, b in zip(small, large, strict=False)]
    side = min(max(axes, default=1), max(buffers) ** 0.5)
    return int(longest_chain(trace) * max(side, max(buffers) / min(buffers), 1))
