"""Joins the five launches' recordings, so that a pixel can be followed through all of them."""

from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, number
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.facts import launch_facts
from kernelscope_engine.scene.model import (
    NO_CELL,
    Action,
    Board,
    Fact,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Step,
    Track,
    Write,
    marks_over,
    panel_of,
)
from kernelscope_engine.scene.moments import lane_elements
from kernelscope_engine.tracing.record.origins import measure_origins
from kernelscope_engine.tracing.trace import Trace
from lessons.convolution.experiment import ELEMENT, STAGES, Experiment
from lessons.convolution.panels import Panels, add_panels
from ops.matrices.chain import TILE_ROWS


class _Hop(NamedTuple):
    """The followed pixel's part of one launch."""

    sources: list[int]
    targets: list[int]
    copies: dict[int, int]  # the source of each target that has just one


def build_scene(e: Experiment) -> Scene:
    copying = [stage for stage in STAGES if stage != "multiply"]
    origins = {stage: measure_origins(e.traces[stage]).buffers["dst"] for stage in copying}
    board = Board()
    p = add_panels(board, e, origins)
    links = {
        "im2col": _copy_links(origins["im2col"], p.picture, p.matrix),
        "interleave": _copy_links(origins["interleave"], p.matrix, p.interleaved),
        "transpose": _copy_links(origins["transpose"], p.filters, p.transposed),
        "multiply": _product_links(e.traces["multiply"], p),
        "col2im": np.vstack([_copy_links(origins["col2im"], p.product, o) for o in p.outputs]),
    }
    pixel = p.outputs[0].cell(0, *e.problem.pixel)
    hops = _follow_back(links, pixel)
    tile, row, _ = p.product.position(hops["col2im"].sources[0])
    actions = [_action(board.panels, stage, hops[stage], e, tile, row) for stage in STAGES]
    path = sorted({cell for hop in hops.values() for cell in (*hop.sources, *hop.targets)})
    marks = _marks(Outline.WINDOW, board.panels, path)
    actions.append(actions[STAGES.index("multiply")]._replace(writes=[], marks=marks))

    said = _captions(e, p, hops)
    steps = [Step([index], f"{stage}:", said[stage]) for index, stage in enumerate(STAGES)]
    who = "Pixel y {}, x {}".format(*e.problem.pixel)
    value = number(p.outputs[0].values[0][e.problem.pixel])
    whole = Step(
        [len(STAGES)],
        who,
        f"is {value}. All that it came from is lit, back to the picture.",
    )
    return Scene(
        description="A picture, the matrices that five kernels make of it, and the output.",
        panels=board.panels,
        boxes=arrange(
            above(beside(p.picture, p.matrix, *p.outputs), beside(*p[2:6])),
            above(beside(p.picture, *p.outputs), beside(above(p.matrix, p.product), *p[2:5])),
        ),
        actions=actions,
        tracks=[
            Track("Backwards", "From the output pixel to the picture", [whole, *steps[::-1]]),
            Track("Forwards", "In the order of the launches", [*steps, whole]),
        ],
        sources={t.program.file: t.program.source for t in e.traces.values()},
        links=np.concatenate(list(links.values())),
        facts=_facts(e),
        legend={Role.PADDING: "padding or zero fill", Role.CONSTANT: "bias"},
        outline_names={Outline.WINDOW: "the pixel's path"},
        is_picture=True,
    )


def _copy_links(origins: Array, source: Panel, target: Panel) -> Array:
    assert target.addresses is not None
    came_from = source.cells_at(origins[target.addresses.ravel()])
    is_copy = came_from != NO_CELL
    return np.stack([came_from[is_copy], target.first + np.flatnonzero(is_copy)], axis=1)


def _product_links(trace: Trace, p: Panels) -> Array:
    """Lane i of each `a` and lane j of each `b` feed lane j of a work-item's store i."""
    items = len(np.unique(trace.events["item"]))

    def cells(buffer: str, panel: Panel) -> Array:
        events = trace.events[trace.events["buffer"] == buffer]
        elements = lane_elements(events, panel.element_bytes)
        return panel.cells_at(elements).reshape(items, -1, ELEMENT.lanes)

    a, b = cells("A", p.interleaved)[..., None], cells("B", p.transposed)[:, :, None]
    a, b, sums = np.broadcast_arrays(a, b, cells("C", p.product)[:, None, :TILE_ROWS])
    is_real = p.product.roles.ravel()[sums - p.product.first] == Role.DATA
    return np.concatenate([np.stack([each[is_real], sums[is_real]], axis=1) for each in (a, b)])


def _follow_back(links: dict[str, Array], pixel: int) -> dict[str, _Hop]:
    reached, hops = [pixel], {}
    for stage in reversed(STAGES):
        sources, targets = links[stage][np.isin(links[stage][:, 1], reached)].T.tolist()
        copies = {} if stage == "multiply" else dict(zip(targets, sources, strict=True))
        hops[stage] = _Hop(sorted(set(sources)), sorted(set(targets)), copies)
        reached += sources
    return hops


def _action(
    panels: list[Panel], stage: str, hop: _Hop, e: Experiment, tile: int, row: int
) -> Action:
    """It writes what is already there, so the stages can be played in either order."""
    writes = []
    for cell in hop.targets:
        panel = panel_of(panels, cell)
        value, role = (each.flat[cell - panel.first] for each in (panel.values, panel.roles))
        writes.append(Write(cell, value, role, hop.copies.get(cell, NO_CELL)))
    marks = _marks(Outline.STORE, panels, hop.targets) + _marks(Outline.LOAD, panels, hop.sources)
    trace = e.traces[stage]
    first = (
        trace.watches[trace.watches["name"] == f"c{row}"][0]
        if stage == "multiply"
        else trace.events[trace.events["is_store"]][0]
    )
    return Action(writes, marks, trace.program.file, int(first["line"]), tile)


def _marks(outline: Outline, panels: list[Panel], cells: list[int]) -> list[Mark]:
    by_panel = [(panel, [cell for cell in cells if panel.holds(cell)]) for panel in panels]
    return [mark for panel, own in by_panel for mark in marks_over(outline, panel, own)]


def _captions(e: Experiment, p: Panels, hops: dict[str, _Hop]) -> dict[str, str]:
    (cell,) = hops["col2im"].sources
    tile, row, _ = p.product.position(cell)
    row += tile * TILE_ROWS
    total, terms = p.product.values.flat[cell - p.product.first], len(hops["transpose"].targets)
    window, weights = (
        count(len(hops["im2col"].sources), "pixel"),
        count(terms - e.problem.spec.bias, "weight") + " and its bias" * e.problem.spec.bias,
    )
    said = {
        "im2col": f"{window} of the picture went into row {row} of the matrix",
        "interleave": f"row {row} was woven together with three others",
        "transpose": f"the filter's {weights} became one lane of a strip",
        "multiply": f"{count(terms, 'value')} times {weights} add up to {number(total)}",
        "col2im": f"row {row} of the product went to its place in the picture",
    }
    return {
        stage: f"{text}. The whole launch made {e.problem.size(stage)}."
        for stage, text in said.items()
    }


def _facts(e: Experiment) -> list[Fact]:
    problem = e.problem
    _, pixels, depth = problem.spec.matrix_shape
    sums = e.traces["multiply"].watches
    computed = sums["lanes"][sums["name"] != "product"].sum()
    return [
        Fact("launches", len(e.run.launches)),
        Fact("the picture's memory, as a matrix", pixels * depth / problem.arrays["x"].size, "×"),
        Fact("multiply-adds", computed),
        Fact("of them needed", 100 * pixels * depth * len(problem.names) / computed, "%"),
        launch_facts(e.traces["multiply"])[-1]._replace(label="of multiply items busy"),
    ]
