"""Compares a launch's buffers with what a reference says they should hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import count, listing, times
from kernelscope_engine.device.launch import Argument
from kernelscope_engine.tracing.parse.signature import Parameter
from kernelscope_engine.tracing.reference.script import FILE, Script
from kernelscope_engine.tracing.reference.tolerance import Tolerance, widening_bounds
from kernelscope_engine.tracing.trace import Comparison


@dataclass(frozen=True)
class Reference:
    given: str | Mapping[str, Array]  # NumPy as text, or the arrays to expect
    tolerance: Tolerance | None = None
    sizes: Mapping[str, int | float] = field(default_factory=dict)  # more names for the text


def judge(
    reference: Reference,
    parameters: Sequence[Parameter],
    args: Mapping[str, Argument],
    before: Mapping[str, Array],
    after: Mapping[str, Array],
    steps: int,
) -> list[Comparison]:
    """In a worker. `steps` is the longest chain of operations behind one element."""
    writable = [p.name for p in parameters if p.name in after and not p.is_read_only]
    script = None
    if isinstance(reference.given, str):
        scalars = {p.name: _plain(args[p.name], p.dtype) for p in parameters if p.space is None}
        script = Script(reference.given, {**reference.sizes, **scalars}, writable)
        outputs = script.outputs(before)
    else:
        outputs = dict(reference.given)
    if not outputs or not outputs.keys() <= set(writable):
        others = listing(sorted(outputs.keys() - writable)) if outputs else ""
        fault = f"names {others}, not a buffer" if others else "assigns no buffer"
        fix = f"assign {' or '.join(writable)}" if writable else "it has none to compare"
        raise InputError(f"The {FILE} {fault} that the kernel can write; {fix}.")

    def parts(name: str, value: Any) -> dict[str, tuple[Array, Array]]:
        where = script.line_of(name) if script else f"The {FILE}"
        has_spare_lane = any(p.has_spare_lane for p in parameters if p.name == name)
        return dict(_side_by_side(where, name, after[name], value, has_spare_lane))

    def again(name: str, part: str, inputs: Mapping[str, Array]) -> Array:
        assert script
        return parts(name, script.outputs(inputs).get(name))[part][1].astype(float)

    comparisons = []
    for name, value in outputs.items():
        for part, (view, wanted) in parts(name, value).items():
            if wanted.size > 1 and _is_all_nan(wanted) and _is_all_nan(before[name]):
                raise InputError(
                    f"The {FILE} leaves {part} all NaN, as it was before the launch; assign it "
                    "without reading it, or give it a fill such as zeros."
                )
            got, bounds = view.reshape(wanted.shape), None
            if reference.tolerance:
                rtol, atol = reference.tolerance
                bounds = iter([atol + rtol * abs(wanted.astype(float))])
            elif got.dtype.kind == "f":
                types = [each.dtype for each in (got, wanted) if each.dtype.kind == "f"]
                precision = np.finfo(min(types, key=lambda each: each.itemsize))
                rerun = partial(again, name, part) if script else None
                bounds = widening_bounds(wanted.astype(float), precision, steps, before, rerun)
            with np.errstate(all="ignore"):
                wrong, allowed = _wrong(got, wanted, bounds or ())
            first = np.unravel_index(wrong.argmax(), view.shape)
            offset = view.ctypes.data - after[name].ctypes.data + np.dot(first, view.strides)
            comparisons.append(Comparison(part, got, wanted, wrong, allowed, name, int(offset)))
    changed = [name for name in writable if before[name].tobytes() != after[name].tobytes()]
    if changed and outputs.keys().isdisjoint(changed) and all(each.ok for each in comparisons):
        raise InputError(
            f"The {FILE} assigns only {listing(outputs)}, which the kernel leaves alone; assign "
            f"{listing(changed)}."
        )
    return comparisons


def _wrong(got: Array, wanted: Array, bounds: Iterable[Array]) -> tuple[Array, Array | None]:
    """A NaN or an infinity is right only where the reference has it too."""
    rounded = wanted.astype(got.dtype) if got.dtype.kind == "f" else wanted
    wrong = differs = (got != rounded) & ~(np.isnan(got) & np.isnan(wanted))
    if not differs.any():
        return wrong, None
    error, allowed = abs(got.astype(float) - wanted.astype(float)), None
    for allowed in bounds:
        is_measurable = np.isfinite(error) & (error > 0)
        wrong = differs & ~(is_measurable & (error <= allowed))
        if not (wrong & is_measurable).any():
            break
    return wrong, allowed


def _side_by_side(
    where: str, name: str, got: Array, value: Any, has_spare_lane: bool = False
) -> Iterator[tuple[str, tuple[Array, Array]]]:
    """A view of the buffer, and the reference in the shape to show; a struct's, for each field."""
    try:
        wanted = np.asarray(value)
    except ValueError:
        raise InputError(f"{where}: {name} is ragged; give every row the same length.") from None
    if got.dtype.names and wanted.dtype.names == got.dtype.names:
        for each in got.dtype.names:
            yield from _side_by_side(where, f"{name}.{each}", got[each], wanted[each])
        return
    if got.dtype.names:
        example = f"{name}[{got.dtype.names[0]!r}] = …"
        raise InputError(f"{where}: {name} holds structs; assign its fields, as in {example}")
    if wanted.dtype.kind not in "biuf":
        kind = wanted.dtype.name if isinstance(value, np.ndarray) else type(value).__name__
        raise InputError(f"{where}: {name} is given {kind}; give it real numbers.")
    if has_spare_lane and got.shape[-1] == 4 and wanted.size in (got.size, got.size // 4 * 3):
        got, wanted = got[..., :3], wanted.reshape(*got.shape[:-1], -1)[..., :3]
    if wanted.size != got.size:
        raise InputError(
            f"{where}: {name} is given {count(wanted.size, 'element')}"
            f"{f' ({times(wanted.shape)})' * (wanted.ndim > 1)}, but the buffer has "
            f"{got.size:,}{f' ({times(got.shape)})' * (got.ndim > 1)}; make them agree."
        )
    shape = wanted.shape if wanted.ndim > got.ndim else got.shape
    yield name, (got, wanted.reshape(shape).astype("u1" if wanted.dtype == bool else wanted.dtype))


def _is_all_nan(array: Array) -> bool:
    return array.dtype.kind == "f" and bool(np.isnan(array).all())


def _plain(arg: Any, dtype: np.dtype[Any]) -> Any:
    """Python's own numbers, which neither overflow nor widen an array's type."""
    if dtype.names:
        return {name: _plain(arg[name], dtype[name]) for name in dtype.names}
    return np.reshape(arg, dtype.shape) if dtype.shape else arg.item()
