"""Times a user's kernel as it is, with no recorder to catch a stray access.

So it must have a worker to itself, and each buffer lies between two guards. A stray store shows in
them, and a stray load of a float gives NaN.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count
from kernelscope_engine.device import inside
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Buffer, Launch, Program, Size
from kernelscope_engine.run.timing import repeated
from kernelscope_engine.tracing.parse.signature import bind
from kernelscope_engine.tracing.record.checking import first_wrong_in_words
from kernelscope_engine.tracing.record.preparation import parsed, prepare
from kernelscope_engine.tracing.record.recording import fitting_local_size
from kernelscope_engine.tracing.reference.judging import Reference, judge

GUARD_BYTES = 1 << 16
# A signalling NaN, which arithmetic changes. Each buffer adds its number, so that a copy shows too.
_GUARD_WORD = 0xFFA0FF00


@dataclass(frozen=True)
class Laps:
    seconds: list[float]  # of each launch, by the device's clock
    nbytes: Mapping[str, int]  # of each buffer
    fault: str  # empty if none showed


def junk_left(before: Array, after: Array) -> int:
    """In a narrow whole number, junk cannot be told from a result."""
    if after.dtype.kind == "f":
        return int(np.isnan(after).sum())
    return int((before == after).sum()) if after.itemsize >= 4 else 0


def time_launch(
    device: Device,
    program: Program,
    kernel: str,
    sizes: tuple[Size, Size | None],
    given: Mapping[str, object],
    reference: Reference | None,
    steps: int,
    outputs: Sequence[str],
) -> Laps:
    """In a worker. Every launch starts from the same data, and the last one's result is checked.

    `outputs` start as junk, and must be left with none.
    """
    session = inside.session(device)
    parameters = prepare(session, program, kernel).parameters
    with parsed(session, program, kernel) as tree:
        built = session.kernel(tree.expanded.for_compiler(), kernel)
    args, arrays = bind(kernel, parameters, given)
    with program.saying_errors():
        launch = Launch(program, kernel, sizes[0], fitting_local_size(session, built, *sizes), args)
    guards, guarded = {}, {}
    for number, (name, array) in enumerate(arrays.items()):
        guard = guards[name] = np.full(GUARD_BYTES // 4, _GUARD_WORD + number, "u4").view("u1")
        guarded[name] = session.upload(
            name, np.concatenate([guard, array.ravel().view("u1"), guard])
        )
    if guarded:  # or NVIDIA's driver gives each part a place of its own, away from its guards
        session.settle(guarded.values())
    buffers = {n: guarded[n].get_sub_region(GUARD_BYTES, a.nbytes) for n, a in arrays.items()}
    used = {name: arg.name for name, arg in args.items() if isinstance(arg, Buffer)}
    written = {used[p.name] for p in parameters if p.name in used and not p.is_read_only}
    fresh = {name: session.upload(name, arrays[name]) for name in written}

    def lap() -> float:
        for name, original in fresh.items():
            session.copy(original, buffers[name])
        with program.saying_errors():
            return session.launch(built, sizes[0], launch.local_size, launch.arguments(buffers))

    seconds = [seconds for _, seconds in repeated(lap)]
    before, after, faults = {name: arrays[each] for name, each in used.items()}, {}, []
    for name, array in before.items():
        guard = guards[used[name]]
        whole = session.download(
            guarded[used[name]], (array.nbytes + 2 * GUARD_BYTES,), guard.dtype
        )
        ahead, inner, behind = np.split(whole, [GUARD_BYTES, -GUARD_BYTES])
        after[name] = inner.view(array.dtype).reshape(array.shape)
        if (ahead != guard).any() or (behind != guard).any():
            faults.append(f"It writes outside {name}.")
        if name in outputs and (junk := junk_left(array, after[name])):
            faults.append(f"It leaves junk in {count(junk, 'element')} of {name}.")
    for each in judge(reference, parameters, args, before, after, steps) if reference else ():
        if not each.ok:
            faults.append("{} is {}, but NumPy has {} ({}).".format(*first_wrong_in_words(each)))
    return Laps(seconds, {name: array.nbytes for name, array in before.items()}, " ".join(faults))
