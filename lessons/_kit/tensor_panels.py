"""A buffer that is one dense tensor, as a grid."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import labels, span
from kernelscope_engine.scene.flow import Side
from kernelscope_engine.scene.model import NO_CELL, Field, Panel, Role


def dense_panel(title: str, name: str, values: Array, is_empty: bool = False, **look: Any) -> Panel:
    """`values` is (blocks, rows, columns). An empty panel is filled only by the recording."""
    _, rows, columns = values.shape
    block = " of {block}" if look.get("block_labels") else ""
    line = f"({{b}}·{rows} + {{row}})" if len(values) > 1 else "{row}"
    address = f"byte ({line}·{columns} + {{column}})·{values.itemsize} = {{address}}"
    about = f"{name}[{{row}}][{{column}}]{block} = {{value}}\n{address}"
    usual: dict[str, Any] = {
        "row_labels": labels(range(rows)),
        "column_labels": labels(range(columns)),
        "hover": {Role.DATA: about},
        "fields": {"b": Field("block", np.arange(len(values)))},
        "weight": values.size / 100,
    }
    return Panel(
        title=title,
        values=np.full(values.shape, np.nan) if is_empty else values,
        roles=np.full(values.shape, Role.EMPTY if is_empty else Role.DATA),
        addresses=np.arange(values.size).reshape(values.shape),
        element_bytes=values.itemsize,
        **(usual | look),
    )


def plane_names(shape: Sequence[int], noun: str) -> list[str]:
    """For the blocks of a tensor (N, C, H, W); none if there is only one."""
    batch, planes = shape[:2]
    names = [f"{noun} {c}" for c in range(planes)]
    if batch > 1:
        return [f"image {n}, {name}" for n in range(batch) for name in names]
    return names if planes > 1 else []


def side(panel: Panel, name: str = "") -> Side:
    return Side(panel, partial(_where, panel, name or panel.title))


def _where(panel: Panel, name: str, cells: Sequence[int]) -> str:
    """As in "A[0–3][2]"."""
    shown = [cell for cell in cells if cell != NO_CELL]
    (block, top, left), (last, bottom, right) = map(panel.position, (shown[0], shown[-1]))
    if block != last or left > right:
        return name
    of_block = f" of {panel.block_labels[block]}" if panel.block_labels else ""
    return f"{name}[{span(top, bottom)}][{span(left, right)}]{of_block}"
