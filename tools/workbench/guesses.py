"""First values for the form of a kernel that is new to it.

Where the kernel takes its sizes as arguments, the shapes and the launch are written in those. All
the sizes start equal, so a wrong guess at which is which gives no false finding.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from math import prod

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.launch import Program
from tools.workbench.arguments import TYPED, Slot, as_declared
from tools.workbench.sizes import Scope, constants_of
from tools.workbench.values import Values

_GLOBAL_SIZES = (16,), (8, 8), (4, 4, 4)
_BLOCKS = (32,), (4, 4), (2, 2, 2)
_WIDEST_TILE_TWICE = 8  # twice a wider one is too long to animate in one part
_MOST_READ = 20_000  # characters of the kernel
_SOUNDS_WRITTEN = re.compile(r"out|dst|dest|result|sum|count|hist|bin|^c$", re.IGNORECASE)
_SOUNDS_A_SIZE = re.compile(
    r"[mnkwh]|n_?[xyz]|.*(size|len|length|count|width|height|depth|rows|cols|columns|elements|elems)"
    r"|n(um)?_\w+|num\w+|numel",
    re.IGNORECASE,
)
_SOUNDS_A_DETAIL = re.compile(r"mask|filter|kernel|window|tile|block|stride|bin", re.IGNORECASE)
_AXES = r"w|n|n_?x|.*(width|cols|columns)", r"h|m|n_?y|.*(height|rows)", r"n_?z|.*depth"


def first_values(
    program: Program, kernel: str, slots: Sequence[Slot], dimensions: int, given: Mapping[str, str]
) -> Values:
    """For the launch and each slot. What is `given` already decides some of them."""
    text, scope = (
        _text_of(program, kernel),
        Scope(constants_of(program) | _template(program, kernel)),
    )
    sizes = [slot.name for slot in slots if _is_a_size(slot)]
    tile = _tile(text, dimensions, scope)
    is_grid = program.language == "cuda" and "global" not in given
    group = tile or _BLOCKS[dimensions - 1]
    with suppress(InputError):
        group = scope.sizes("", given.get("block" if is_grid else "local", ""))
    group = (*group, 1, 1)[:dimensions]
    extent: tuple[int, ...] = _GLOBAL_SIZES[dimensions - 1]
    if tile or is_grid:
        side = max(tile or _BLOCKS[dimensions - 1])
        extent = (side * (2 if dimensions == 1 or side <= _WIDEST_TILE_TWICE else 1),) * dimensions

    if sizes and "global" not in given:
        axes = [_size_along(axis, text, sizes) for axis in range(dimensions)]
        counts = [f"cdiv({size},{side})" for size, side in zip(axes, group, strict=True)]
        whole = [f"{each}*{side}" for each, side in zip(counts, group, strict=True)]
        launch = _joined(counts if is_grid else whole if tile or "local" in given else axes)
        shapes = {slot.name: _shape(slot.name, text, axes, sizes) for slot in slots}
    else:
        unit = group if is_grid else (1,) * dimensions  # what the launch is counted in
        launch = _joined([max(n // side, 1) for n, side in zip(extent, unit, strict=True)])
        with suppress(InputError):
            asked = scope.sizes("", given.get("grid" if is_grid else "global", launch))
            extent = tuple(map(prod, zip_longest(asked, unit[: len(asked)], fillvalue=1)))
        shapes = {slot.name: _joined(extent[::-1]) for slot in slots}

    values = {"global": launch, "local": _joined(tile or ())}
    if is_grid:
        values = {"grid": launch, "block": _joined(group)}
    for slot in slots:
        if slot.declared:
            start = as_declared(slot.declared)
            box = "numbers" if start.fill == TYPED else "arg"
            values[f"arg_{slot.name}"] = _joined(slot.declared.shape)
            values |= {f"{box}_{slot.name}": start.text, f"fill_{slot.name}": start.fill}
        elif slot.kind == "buffer":
            values[f"arg_{slot.name}"] = shapes[slot.name]
            values[f"fill_{slot.name}"] = "zeros" if _is_a_result(slot, text) else "counting"
        elif slot.kind == "local":
            values[f"arg_{slot.name}"] = str(max(prod(group), 64) * max(slot.dtype.itemsize, 4))
        else:
            values[f"arg_{slot.name}"] = _number(slot, extent[0])
    return values


def _joined(sizes: Sequence[object]) -> str:
    return ("x" if all(isinstance(n, int) for n in sizes) else " x ").join(map(str, sizes))


def _text_of(program: Program, kernel: str) -> str:
    """From its name to the next kernel, without comments."""
    text = re.sub(r"//[^\n]*|/\*.*?(?:\*/|\Z)", " ", program.source, flags=re.DOTALL)
    heading = (
        rf"\bvoid\s[^;{{]{{0,80}}?\b{re.escape(kernel.partition('<')[0])}\s*\([^;{{]{{0,2000}}\{{"
    )
    start = found.end() if (found := re.search(heading, text)) else 0
    return re.split(r"\b(?:__global__|__kernel)\b|\bint\s+main\b", text[start:][:_MOST_READ])[0]


def _template(program: Program, kernel: str) -> dict[str, str]:
    """The arguments of an instance, by the names of their parameters."""
    name, _, arguments = kernel.removesuffix(">").partition("<")
    heading = rf"template\s*<([^<>;{{]{{0,300}})>[^;{{]{{0,200}}?\b{re.escape(name)}\s*\("
    found = re.search(heading, program.source)
    names = re.findall(r"(\w+)\s*(?:=[^,]*)?(?:,|$)", found[1].strip()) if found else []
    return dict(zip(names, arguments.split(","), strict=False))


def _is_a_size(slot: Slot) -> bool:
    is_whole = slot.kind == "value" and slot.dtype.kind in "iu" and not slot.dtype.shape
    sounds_so = _SOUNDS_A_SIZE.fullmatch(slot.name) and not _SOUNDS_A_DETAIL.search(slot.name)
    return is_whole and bool(sounds_so)


def _tile(text: str, dimensions: int, scope: Scope) -> tuple[int, ...] | None:
    """The group that its first array in local memory was made for, less any padding."""
    declared = re.search(
        r"\b(?:__shared__|__local|local)\s[\w\s]{1,60}((?:\[[^\]]+\]\s*)+)[;,]", text
    )
    sides = re.findall(r"\[([^\]+]+)", declared[1]) if declared else []
    with suppress(InputError):
        tile = tuple(scope.sizes("", side)[0] for side in reversed(sides))
        is_a_group = len(tile) == dimensions and 1 < prod(tile) <= 1024
        if is_a_group and prod(tile).bit_count() == 1:
            return tile
    return None


def _size_along(axis: int, text: str, sizes: Sequence[str]) -> str:
    """The one that the index along that axis is held against, or else one that sounds so."""
    place = rf"(?:blockIdx\.{'xyz'[axis]}|get_(?:global|group)_id\s*\(\s*{axis})"
    indices = re.findall(rf"\b(\w+)\s*=[^;,=]{{0,80}}?{place}", text)
    for index in indices:
        for bound in re.findall(rf"\b{index}\s*(?:<|>=)\s*(\w+)\s*[)&|;]", text):
            if bound in sizes:
                return str(bound)
    return next((n for n in sizes if re.fullmatch(_AXES[axis], n, re.IGNORECASE)), sizes[0])


def _shape(name: str, text: str, axes: Sequence[str], sizes: Sequence[str]) -> str:
    """An index such as `row * K + k` tells the length of a row."""
    indices = " ".join(re.findall(rf"\b{re.escape(name)}\s*\[([^;]{{0,120}}?)\]", text))
    factors = re.findall(r"\*\s*(\w+)|(\w+)(?=\s*\*)", indices)
    width = next((n for pair in factors for n in pair if n in sizes), None)
    if width is None or len(axes) == 3:
        return _joined(axes[::-1])
    others = [n for n in (*axes[::-1], *sizes) if n != width]
    for row in re.findall(rf"(\w+)\s*\*\s*{width}\b", indices):
        others[:0] = [n for n in re.findall(rf"\b{row}\s*(?:<|>=)\s*(\w+)", text) if n in sizes]
    return _joined([(others or [width])[0], width])


def _is_a_result(slot: Slot, text: str) -> bool:
    uses = re.findall(rf"\b{re.escape(slot.name)}\s*\[[^;\]]{{0,120}}\]\s*(=(?!=))?", text)
    is_only_stored = bool(uses) and all(uses)
    return not slot.is_read_only and (is_only_stored or bool(_SOUNDS_WRITTEN.search(slot.name)))


def _number(slot: Slot, width: int) -> str:
    if re.search("offset|pad", slot.name, re.IGNORECASE):
        return "0"
    return "1" if slot.dtype.base.kind in "fb" else str(width)
