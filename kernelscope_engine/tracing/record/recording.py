"""`kernelscope.record`: records any kernel."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelscope_engine.base.checks import numeric_array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device import inside
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import (
    Buffer,
    Launch,
    Program,
    Size,
    check_group_fits,
    fits,
    work_size,
)
from kernelscope_engine.device.pool import DEFAULT_DEADLINE, pool_for
from kernelscope_engine.tracing.findings.coverage import overlaps
from kernelscope_engine.tracing.parse.pasted import foreign_program
from kernelscope_engine.tracing.parse.signature import bind
from kernelscope_engine.tracing.record.checking import checked
from kernelscope_engine.tracing.record.choosing import DeviceChoice, choose_device
from kernelscope_engine.tracing.record.groups import Groups, checked_groups, chosen_groups
from kernelscope_engine.tracing.record.preparation import prepare
from kernelscope_engine.tracing.record.recorder import record_launch
from kernelscope_engine.tracing.reference.judging import Reference
from kernelscope_engine.tracing.reference.tolerance import read_tolerance
from kernelscope_engine.tracing.trace import Trace

if TYPE_CHECKING:
    from kernelscope_engine.device.opencl import Session

_LARGEST_DEFAULT_GROUP = 64


def record(
    source: str,
    kernel: str,
    global_size: int | Sequence[int],
    local_size: int | Sequence[int] | None = None,
    *,
    args: Mapping[str, Any],
    defines: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    outputs: Iterable[str] = (),
    groups: Groups = None,
    device: DeviceChoice = None,
    language: str | None = None,
    reference: str | Mapping[str, Any] | None = None,
    tolerance: float | tuple[float, float] | None = None,
) -> Trace:
    """Runs `kernel` from OpenCL C or CUDA `source`, and returns every access that it made.

    `args` maps parameter names to arrays, scalars or None, `headers` maps include names to text,
    `outputs` names buffers that must be written in full, and `groups` picks the work-groups to
    record. All work-groups run either way. `language` is "opencl" or "cuda"; by default a
    `__global__` means CUDA. `reference` is NumPy as text, such as "C = A @ B", or a dict of the
    arrays to expect; `tolerance` is one number, or (rtol, atol).
    """
    macros, texts = _by_name("defines", defines), _by_name("headers", headers)
    program = foreign_program(source, macros, texts, language)
    expected = _reference(reference, tolerance, program)
    trace = record_program(program, kernel, global_size, local_size, args, outputs, groups, device)
    return checked(trace, expected) if expected else trace


def _reference(given: object, tolerance: object, program: Program) -> Reference | None:
    if given is None and tolerance is None:
        return None
    if isinstance(given, Mapping):
        arrays = _by_name("reference", given).items()
        given = {name: np.asarray(_sendable(f"reference[{name!r}]", a)) for name, a in arrays}
    elif not isinstance(given, str):
        raise InputError(
            "reference must be NumPy as text, such as 'C = A @ B', or a dict of arrays, not "
            f"{reprlib.repr(given)}."
        )
    sizes = {name: int(text) for name, text in program.defines.items() if text.isdecimal()}
    return Reference(given, read_tolerance(tolerance), sizes)


def record_program(
    program: Program,
    kernel: str,
    global_size: int | Sequence[int],
    local_size: int | Sequence[int] | None,
    args: Mapping[str, Any],
    outputs: Iterable[str],
    groups: Groups,
    device: DeviceChoice,
    deadline: float = DEFAULT_DEADLINE,
    junk: Sequence[str] = (),
) -> Trace:
    """`junk` names outputs that start with no meaning. One that is all NaN need not be named."""
    sizes = work_size("global_size", global_size)
    local = None if local_size is None else work_size("local_size", local_size)
    given = sendable_args(_by_name("args", args))
    if not isinstance(kernel, str):
        raise InputError(f"kernel must be a kernel's name, not {reprlib.repr(kernel)}.")
    names, groups = _output_names(outputs), checked_groups(groups)
    chosen = choose_device(device)
    pool = pool_for(chosen.driver, foreign_source=True)
    request = program, kernel, sizes, local, given, names, junk, groups
    trace = pool.call(_record, chosen, *request, deadline=deadline)
    trace.notes.extend(overlaps(trace, args))
    return trace


def _record(
    device: Device,
    program: Program,
    kernel: str,
    global_size: Size,
    local_size: Size | None,
    given: Mapping[str, object],
    outputs: Sequence[str],
    junk: Sequence[str],
    groups: Groups,
) -> Trace:
    session = inside.session(device)
    rewritten = prepare(session, program, kernel)
    args, arrays = bind(kernel, rewritten.parameters, given)
    built = session.kernel(rewritten.text, kernel)
    with program.saying_errors():
        local = fitting_local_size(session, built, global_size, local_size)
        launch = Launch(program, kernel, global_size, local, args)
        recorded = chosen_groups(groups, launch.group_count)
    buffers = {name: arrays[arg.name] for name, arg in args.items() if isinstance(arg, Buffer)}
    for name in outputs:
        if name not in buffers:
            raise InputError(f"outputs names {name!r}; choose from {', '.join(buffers)}.")
        if buffers[name].dtype.kind == "f" and np.isnan(buffers[name]).all():
            junk = [*junk, name]
    if outputs and len(recorded) < launch.group_count:
        raise InputError("outputs can be checked only with every group recorded; leave one out.")
    return record_launch(session, launch, arrays, recorded, outputs, junk=junk)


def fitting_local_size(session: "Session", built: Any, sizes: Size, asked: Size | None) -> Size:
    device, required = session.device, session.required_local_size(built)
    usual = _default_local_size(device, sizes, session.most_work_items(built))
    if asked and len(asked) != len(sizes):
        raise InputError(f"local_size {asked} needs as many dimensions as global_size {sizes}.")
    local = asked or (required and required[: len(sizes)]) or usual
    if required and (*local, 1, 1)[:3] != required:
        raise InputError(f"The kernel requires local_size {required}, not {local}; use that.")
    if any(g % n for g, n in zip(sizes, local, strict=True)):
        raise InputError(
            f"local_size {local} does not divide global_size {sizes}; give each dimension a "
            "local size that divides it."
        )
    check_group_fits(device, local)
    return local


def _default_local_size(device: Device, global_size: Size, most: int) -> Size:
    """Chosen here, not by the driver, so that a recording is the same on every device."""
    local: Size = ()
    room = min(_LARGEST_DEFAULT_GROUP, most)
    for size in global_size:
        local += (
            max(n for n in range(1, room + 1) if size % n == 0 and fits(device, (*local, n))),
        )
        room //= local[-1]
    return local


def _by_name(name: str, mapping: object) -> Mapping[str, Any]:
    if mapping is None:
        return {}
    if not isinstance(mapping, Mapping) or not all(isinstance(key, str) for key in mapping):
        raise InputError(f"{name} must be a dict keyed by name, not {reprlib.repr(mapping)}.")
    return mapping


def _output_names(outputs: object) -> list[str]:
    names: list[Any] = [outputs]
    if isinstance(outputs, Iterable) and not isinstance(outputs, str):
        names = list(outputs)
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"outputs must be names of buffers, not {reprlib.repr(outputs)}.")
    return names


def sendable_args(args: Mapping[str, object]) -> dict[str, object]:
    """Arrays that are one and the same memory become one object."""
    arrays: dict[object, object] = {}
    given = {}
    for name, value in args.items():
        given[name] = None if value is None else _sendable(name, value)
        if isinstance(value, np.ndarray):
            layout = value.size if value.flags.c_contiguous else (value.shape, value.strides)
            given[name] = arrays.setdefault((value.ctypes.data, value.dtype, layout), given[name])
    return given


def _sendable(name: str, value: object) -> object:
    """Only plain data can be sent to a worker, which lacks the caller's classes."""
    if isinstance(value, Mapping):
        return {key: _sendable(f"{name}.{key}", field) for key, field in value.items()}
    if isinstance(value, np.void | np.ndarray) and value.dtype.names:
        return np.asarray(value)
    array = numeric_array(name, value)
    return array if array.ndim else array[()]
