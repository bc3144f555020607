"""Runs a rewritten kernel and collects its trace. Everything here runs in a worker."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, get_args

import numpy as np

from kernelscope.checks import Array
from kernelscope.device.launch import Buffer, Launch, LocalMemory, Program
from kernelscope.errors import BuildError, InputError
from kernelscope.limits import MAX_EVENTS
from kernelscope.tracing import findings, log
from kernelscope.tracing.preprocess import UnreadableSourceError
from kernelscope.tracing.rewrite import Rewritten, rewrite
from kernelscope.tracing.trace import Space, Trace

if TYPE_CHECKING:
    from kernelscope.device.opencl import Session

_FIRST_CAPACITY = 1 << 17
_MOST_REWRITES_KEPT = 128
_rewrites: dict[tuple[str, str, frozenset[str]], Rewritten] = {}


def prepare(session: "Session", program: Program, kernel: str) -> Rewritten:
    """Rewrites and builds, once for each program."""
    key = (program.single_text(), kernel, session.device.extensions)
    if key not in _rewrites:
        try:
            rewritten = rewrite(program, kernel, session.device.extensions)
            session.kernel(rewritten.text, kernel)
        except (UnreadableSourceError, BuildError) as error:
            # If the source itself is at fault, this raises with the user's own line numbers.
            session.kernel(program.single_text(), kernel)
            raise InputError(
                f"The device builds this kernel but the recorder cannot read it ({error}); "
                "keep to OpenCL C 1.2."
            ) from None
        if len(_rewrites) >= _MOST_REWRITES_KEPT:
            del _rewrites[next(iter(_rewrites))]
        _rewrites[key] = rewritten
    return _rewrites[key]


def record_launch(
    session: "Session",
    launch: Launch,
    arrays: Mapping[str, Array],
    groups: Array,
    outputs: Sequence[str] = (),
) -> Trace:
    """`arrays` holds what the launch's buffers contain at the start; they are not changed."""
    rewritten = prepare(session, launch.program, launch.kernel)
    sizes = [
        _size(memory.name, memory.declared_bytes, launch, arrays) for memory in rewritten.memories
    ]
    records, after = _run(session, launch, rewritten, arrays, sizes, groups)

    names = [memory.name for memory in rewritten.memories]
    types = {name: array.dtype for name, array in after.items()}
    events, watches = log.decode(
        records, rewritten.sites, names, types, launch.global_size, launch.local_size
    )
    size_of = dict(zip(names, sizes, strict=True))
    checked = {name: after[name] for name in outputs}
    of_3_vectors = {each.name for each in rewritten.parameters if each.has_spare_lane}
    found = [
        *findings.out_of_bounds(events, rewritten.sites, size_of, launch.global_size),
        *findings.unwritten(events, checked, of_3_vectors, rewritten.origin_line),
    ]
    return Trace(
        kernel=launch.kernel,
        global_size=launch.global_size,
        local_size=launch.local_size,
        device=session.device,
        findings=found,
        groups=groups,
        events=events[np.isin(events["group"], groups)],  # the others were logged as faults
        watches=watches,
        buffers=after,
        sites=rewritten.sites,
        launch=launch,
        before={n: arrays[arg.name] for n, arg in launch.args.items() if isinstance(arg, Buffer)},
    )


def _size(name: str, declared: int | None, launch: Launch, arrays: Mapping[str, Array]) -> int:
    if declared is not None:
        return declared
    arg = launch.args[name]
    assert isinstance(arg, Buffer | LocalMemory)
    return arrays[arg.name].nbytes if isinstance(arg, Buffer) else arg.nbytes


def _run(
    session: "Session",
    launch: Launch,
    rewritten: Rewritten,
    arrays: Mapping[str, Array],
    sizes: Sequence[int],
    groups: Array,
) -> tuple[Array, dict[str, Array]]:
    """The log, and each buffer parameter's contents afterwards."""
    spaces = [get_args(Space).index(memory.space) for memory in rewritten.memories]
    table = np.array([*zip(sizes, spaces, strict=True), (0, 0)], np.int64)
    chosen = np.zeros(launch.group_count, np.uint8)
    chosen[groups] = 1
    record = log.record_dtype(rewritten.sites)
    used = {name: arg.name for name, arg in launch.args.items() if isinstance(arg, Buffer)}
    capacity = _FIRST_CAPACITY
    while True:
        buffers = {name: session.upload(name, arrays[name]) for name in set(used.values())}
        counts = session.upload("the recording's counts", np.zeros(2, np.uint32))
        records = session.allocate("the recording", capacity * record.itemsize)
        args = [
            *(buffers[used[name]] if name in used else arg for name, arg in launch.args.items()),
            counts,
            records,
            session.upload("the buffer table", table),
            session.upload("the chosen groups", chosen),
            np.uint32(capacity),
            np.uint32(1),
        ]
        kernel = session.kernel(rewritten.text, launch.kernel)
        session.launch(kernel, launch.global_size, launch.local_size, args)
        total = int(session.download(counts, (1,), np.dtype(np.uint32))[0])
        if total > MAX_EVENTS:
            raise InputError(
                f"The recording would pass the limit of {MAX_EVENTS:,} events; record fewer "
                "work-groups with `groups`, or use a smaller size."
            )
        if total <= capacity:
            break
        capacity = total + total // 8  # a racing kernel may log more the next time
    after = {
        parameter: session.download(buffers[name], arrays[name].shape, arrays[name].dtype)
        for parameter, name in used.items()
    }
    return session.download(records, (total,), record), after
