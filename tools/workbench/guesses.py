"""First values for the form of a kernel that is new to it.

Where the kernel takes its sizes as arguments, the shapes and the launch are written in those. All
the sizes start equal, so a wrong guess at which is which gives no false finding.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count, zip_longest
from math import prod

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.launch import Program, Size
from tools.workbench.arguments import TYPED, Slot, as_declared, usual_fill
from tools.workbench.clues import Clues
from tools.workbench.sizes import Scope, read_named_sizes
from tools.workbench.values import Values

_GLOBAL_SIZES: tuple[Size, ...] = (16,), (8, 8), (4, 4, 4)
_BLOCKS: tuple[Size, ...] = (32,), (4, 4), (2, 2, 2)
_WIDEST_TILE_TWICE = 8  # twice a wider one is too long to animate in one part
_SOUNDS_WRITTEN = r"(?i)out|dst|dest|result|sum|count|hist|bin|^c$"
_SOUNDS_A_SIZE = (
    r"(?i)[mnkwh]|n_?[xyz]|n_\w+|num\w+"
    r"|.*(size|len|length|count|width|height|depth|rows|cols|columns|elements|elems)"
)
_SOUNDS_SMALL = {"0": "offset|pad", "1": "stride|radius|dilation", "3": "mask|filter|kernel|window"}
_AXES = r"w|n|n_?x|.*(width|cols|columns)", r"h|m|n_?y|.*(height|rows)", r"n_?z|.*depth"


def first_values(
    program: Program,
    kernel: str,
    slots: Sequence[Slot],
    dimensions: int,
    given: Mapping[str, str],
    is_checked: bool = False,
) -> Values:
    """For the launch and each slot. What is `given` already decides some of them.

    If a reference is to check the result, no two inputs are equal and no float is 1.
    """
    clues, named = Clues(program, kernel), {}
    with suppress(InputError):
        named = read_named_sizes(given.get("sizes", ""))
    scope = Scope({**clues.scope.texts, **named})
    is_grid = "grid" in given or (program.language == "cuda" and "global" not in given)
    numbers = [s.name for s in slots if s.kind == "value" and s.dtype.kind in "iu"]
    sizes = [name for name in numbers if re.fullmatch(_SOUNDS_A_SIZE, name) and not _small(name)]
    tile = clues.tile(dimensions)
    group = tile or _BLOCKS[dimensions - 1]
    side = max(group)
    is_twice = clues.tells_groups_apart and (dimensions == 1 or side <= _WIDEST_TILE_TWICE)
    extent = _GLOBAL_SIZES[dimensions - 1]
    if tile or is_grid:
        extent = (side * (1 + is_twice),) * dimensions
    with suppress(InputError):
        asked = scope.sizes("", given.get("block" if is_grid else "local", ""))
        group = (*asked, 1, 1)[:dimensions]

    if is_sized := bool(sizes) and "global" not in given:
        axes = [_size_along(axis, clues, sizes) for axis in range(dimensions)]
        counts = [f"cdiv({size},{n})" for size, n in zip(axes, group, strict=True)]
        whole = [f"{each}*{n}" for each, n in zip(counts, group, strict=True)]
        launch = _joined(counts if is_grid else whole if tile or "local" in given else axes)
    else:
        unit = group if is_grid else (1,) * dimensions  # what the launch is counted in
        launch = _joined([max(n // each, 1) for n, each in zip(extent, unit, strict=True)])
        with suppress(InputError):
            asked = scope.sizes("", given.get("grid" if is_grid else "global", launch))
            extent = tuple(map(prod, zip_longest(asked, unit[: len(asked)], fillvalue=1)))
        axes = list(map(str, extent))

    values = {"grid": launch, "block": _joined(group)}
    if not is_grid:
        fits = tile and len(tile) == len(extent) and not any(map(int.__mod__, extent, tile))
        values = {"global": launch, "local": _joined(tile or ()) * bool(fits)}
    fill, factors = usual_fill(is_checked), count(0.5, 1)
    for slot in slots:
        if slot.declared:
            start, text = as_declared(slot.declared), _joined(slot.declared.shape)
            values[f"fill_{slot.name}"] = start.fill
            if start.fill == TYPED:
                values[f"numbers_{slot.name}"] = start.text
            else:
                text = start.text
        elif slot.kind == "buffer":
            is_free = is_sized or is_grid  # else, as a link with a global size has always meant
            text = _shape(slot, clues, axes, numbers) if is_free else _joined(axes[::-1])
            values[f"fill_{slot.name}"] = "zeros" if _is_a_result(slot, clues) else fill
        elif slot.kind == "local":
            text = str(max(prod(group), 64) * max(slot.dtype.itemsize, 4))
        elif slot.name in named:
            text = slot.name
        elif (small := _small(slot.name)) == "0" or (small and is_sized):
            text = small
        elif is_checked and slot.dtype.base.kind == "f":
            text = str(next(factors))
        else:
            text = "1" if slot.dtype.base.kind in "fb" else str(extent[0])
        values[f"arg_{slot.name}"] = text
    return values


def _joined(sizes: Sequence[object]) -> str:
    texts = list(map(str, sizes))
    return ("x" if all(map(str.isdigit, texts)) else " x ").join(texts)


def _small(name: str) -> str:
    found = (n for n, sound in _SOUNDS_SMALL.items() if re.search(sound, name, re.IGNORECASE))
    return next(found, "")


def _size_along(axis: int, clues: Clues, sizes: Sequence[str]) -> str:
    held = [bound for index in clues.indices_along(axis) for bound in clues.bounds_of(index)]
    sounding = [name for name in sizes if re.fullmatch(_AXES[axis], name, re.IGNORECASE)]
    return next(name for name in [*held, *sounding, *sizes] if name in sizes)


def _shape(slot: Slot, clues: Clues, axes: Sequence[str], numbers: Sequence[str]) -> str:
    """An index such as `row * K + k` tells the length of a row, and `3 * i` of an element."""
    products = clues.products_in(slot.name)
    factors = [factor for pair in products for factor in pair]
    lanes = [factor for factor in factors if re.fullmatch("[2-9]", factor)][:1]
    width = next((factor for factor in factors if factor in numbers), None)
    if width is None or len(axes) == 3:
        return _joined([*axes[::-1], *lanes])
    partners = [name for pair in products if width in pair for name in pair]
    rows = [bound for name in partners for bound in clues.bounds_of(name)]
    inner = [name for name in numbers if name not in axes] * slot.is_read_only * (len(axes) == 2)
    heights = [*(name for name in rows if name in numbers), *inner, *axes[::-1]]
    return _joined([next((name for name in heights if name != width), width), width, *lanes])


def _is_a_result(slot: Slot, clues: Clues) -> bool:
    is_one = clues.is_only_stored_to(slot.name) or re.search(_SOUNDS_WRITTEN, slot.name)
    return bool(is_one) and not slot.is_read_only
