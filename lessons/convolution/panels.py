"""What the device held after each stage. Long matrices are shown four pixels at a time."""

from typing import Any, NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import labels, span, times
from kernelscope_engine.scene.model import Board, Field, Panel, Role, value_range
from kernelscope_engine.tracing.record.origins import NOT_COPIED
from lessons._kit.matrices.panels import Stored
from lessons.convolution.experiment import ELEMENT, Experiment
from ops.matrices.chain import TILE_ROWS
from ops.unfold.im2col import plan_im2col


class Panels(NamedTuple):
    picture: Panel
    matrix: Panel
    interleaved: Panel
    filters: Panel
    transposed: Panel
    product: Panel
    outputs: list[Panel]  # one for each filter, so that each has its own shading


def add_panels(board: Board, e: Experiment, origins: dict[str, Array]) -> Panels:
    """`origins` has, for each copy stage, the source element of each element that it made."""
    problem, spec = e.problem, e.problem.spec
    a, woven = (Stored(e.traces["interleave"], name) for name in ("src", "dst"))
    b, strips = (Stored(e.traces["transpose"], name) for name in ("src", "dst"))
    d = Stored(e.traces["multiply"], "C")
    (pixels, depth), count = a.shape, len(problem.names)
    grey, sums = value_range(problem.arrays["x"]), value_range(e.run.output)
    tiles = [
        f"pixels {span(n, min(n + TILE_ROWS, pixels) - 1)}" for n in range(0, pixels, TILE_ROWS)
    ]
    in_tiles: dict[str, Any] = {"kind": "lanes", "block_labels": tiles}
    first_pixel = {"first": Field("block", np.arange(0, pixels, TILE_ROWS))}

    def add(
        title: str, buffer: Array, addresses: Array, roles: Array, about: str, **look: Any
    ) -> Panel:
        _, rows, columns = addresses.shape
        look = {"weight": rows * columns / 90, "aspect": 1.15, **look}
        fields = {"r": Field("row", np.arange(rows)), "c": Field("column", np.arange(columns))}
        fields["element"] = Field("cell", addresses)
        return board.add(
            Panel(
                title=title,
                values=buffer.ravel()[addresses],
                roles=np.broadcast_to(roles, addresses.shape),
                addresses=addresses,
                element_bytes=buffer.itemsize,
                hover={Role.DATA: f"{about}\nbyte {{element}}·{buffer.itemsize} = {{address}}"},
                fields=fields | look.pop("fields", {}),
                **look,
            )
        )

    def as_picture(shape: tuple[int, ...]) -> dict[str, Any]:
        rows, columns = (labels(range(n)) for n in shape[1:])
        return {
            "weight": count**-0.5,
            "aspect": 1,
            "row_labels": rows,
            "column_labels": columns,
        }

    layout = plan_im2col(spec, None, None, 0).layout
    places = layout.cells(np.arange(layout.size))
    data = np.array(Role.DATA)
    picture = add(
        "Picture", e.traces["im2col"].before["src"], places, data, "x[{r}][{c}] = {value}",
        note=times(spec.image), scale=grey, **as_picture(places.shape),
    )  # fmt: skip

    rows = a.addresses((TILE_ROWS, 1)).reshape(-1, TILE_ROWS, depth)
    roles = np.where(origins["im2col"][rows] == NOT_COPIED, Role.PADDING, Role.DATA)
    roles[..., depth - spec.bias :] = Role.CONSTANT
    roles.reshape(-1, depth)[pixels:] = Role.ABSENT
    matrix = add(
        "1. im2col", a.after, rows, roles, "A[{first+r}][{c}] = {value}",
        note=problem.size("im2col"), scale=grey, fields=first_pixel, **in_tiles,
    )  # fmt: skip

    roles = np.where(roles == Role.ABSENT, Role.PADDING, roles).transpose(0, 2, 1)
    interleaved = add(
        "2. Interleave", woven.after, woven.addresses().reshape(-1, depth, TILE_ROWS), roles,
        "{value}, for pixel {first+c} and k = {r}",
        note=problem.size("interleave"), scale=grey, fields=first_pixel, **in_tiles,
        row_labels=labels(range(depth)),
    )  # fmt: skip

    filters = add(
        "Filter B", b.before, b.addresses()[None], data, "Weight {r} of filter {c} = {value}",
        scale=b.scale, row_labels=labels(range(depth)), aspect=1.5, weight=depth * count / 40,
    )  # fmt: skip
    is_used = np.arange(ELEMENT.lanes) < count
    transposed = add(
        "3. Transpose", strips.after, strips.addresses().reshape(1, depth, -1),
        np.where(is_used, Role.DATA, Role.PADDING), "{value}, for filter {c} and k = {r}",
        note=problem.size("transpose"), scale=b.scale, row_labels=labels(range(depth)),
        aspect=1.5, weight=depth / 11,
    )  # fmt: skip

    cells = d.addresses((TILE_ROWS, ELEMENT.lanes)).reshape(-1, TILE_ROWS, ELEMENT.lanes)
    is_pixel = np.arange(cells.size // ELEMENT.lanes).reshape(-1, TILE_ROWS, 1) < pixels
    product = add(
        "4. Multiply", d.after, cells, np.where(is_pixel & is_used, Role.DATA, Role.PADDING),
        "D[{first+r}][{c}] = {value}",
        note=problem.size("multiply"), scale=sums, fields=first_pixel, **in_tiles, aspect=1.5,
    )  # fmt: skip

    outputs = []
    everywhere = np.arange(e.run.output.size).reshape(count, 1, *spec.out)
    for name, image, places in zip(problem.names, e.run.output[0], everywhere, strict=True):
        outputs.append(
            add(
                "5. col2im" if count == 1 else f"5. {name}", e.run.output, places, data,
                name + " at y {r}, x {c} = {value}",
                note=problem.size("col2im") * (count == 1), scale=value_range(image),
                **as_picture(places.shape),
            )
        )  # fmt: skip
    return Panels(picture, matrix, interleaved, filters, transposed, product, outputs)
