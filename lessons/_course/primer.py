"""The home page's primer: a recording of the smallest kernel, stepped through four ways."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import span
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Argument, Buffer, Job, Launch, cover
from kernelscope_engine.run.result import Run
from kernelscope_engine.run.running import run_job
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.copy_flow import CopyFlow
from kernelscope_engine.scene.flow import Side
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import Board, Field, Panel, Role, Scene
from kernelscope_engine.scene.moments import moments_of
from kernelscope_engine.scene.tracks import Tracks
from kernelscope_engine.tracing.record.origins import measure_origins
from lessons._course.glossary import as_list, first_used_in
from lessons._course.route import HOME
from ops.elements import Element
from ops.sources import load_program

VECTORS, LANES, GROUP_SIZE, SUB_GROUP_SIZE = 14, 4, 8, 4
_COLUMNS = 8

INTRODUCTION = (
    f"This kernel copies {VECTORS * LANES} numbers. Use **Step by** to zoom out "
    "from one access to a whole work-group."
)
_HERE = {  # in the order of the tracks
    "Vector lane": f"Here one load fills {LANES}.",
    "Work-item": f"Here {VECTORS} have a vector to copy.",
    "Sub-group": f"Here it is {SUB_GROUP_SIZE}; on a GPU, 8 to 64.",
    "Work-group": f"Here it is {GROUP_SIZE}. Teams come whole, so the last has "
    f"{-VECTORS % GROUP_SIZE} with nothing to do.",
}
_WORDS = {term.name: term for term in first_used_in(HOME)}
TERMS = tuple(
    (name, _WORDS[name].cuda, f"{_WORDS[name].sentence} {here}") for name, here in _HERE.items()
)
BASICS = as_list(term for name, term in _WORDS.items() if name not in _HERE)


def perform(device: Device) -> tuple[Run, Scene]:
    numbers = np.arange(VECTORS * LANES, dtype=np.float32)
    args: dict[str, Argument] = {
        "src": Buffer("src"),
        "dst": Buffer("dst"),
        "vectors": np.int32(VECTORS),
    }
    sizes = cover(device, (VECTORS,), None, (GROUP_SIZE,))
    launch = Launch(load_program("primer", "copy4", {}), "copy4", *sizes, args)
    job = Job({"src": numbers, "dst": Element("f32").poisoned(numbers.size)}, [launch], "dst")
    run = run_job(device, job, numbers.copy, True, None)
    (trace,) = run.traces

    moments, board, scale = moments_of(trace), Board(), (0.0, float(numbers.max()))
    source = board.add(_buffer("src", numbers, Role.DATA, scale))
    target = board.add(_buffer("dst", numbers * np.nan, Role.EMPTY, scale))
    registers = Registers(board, trace, moments)
    lanes, items = registers.add_rows(["v"], scale), WorkItems(board, trace, moments)
    flow = CopyFlow(
        trace,
        moments,
        measure_origins(trace),
        Side(source, partial(_elements, source)),
        Side(target, partial(_elements, target)),
        registers,
        items,
    )
    tracks = Tracks(trace, moments)
    by_term = (
        tracks.by_access(flow.captions),
        tracks.by_item(),
        tracks.lock_step(SUB_GROUP_SIZE),
        tracks.by_group(),
    )
    names = ["Lane", *list(_HERE)[1:]]  # short enough for a phone
    return run, Scene(
        description="Work-items copy src to dst through their registers, four numbers at a time.",
        panels=board.panels,
        boxes=arrange(above(items.panel, beside(source, lanes, target))),
        actions=flow.actions,
        tracks=[replace(t, name=name) for t, name in zip(by_term, names, strict=True)],
        sources={trace.program.file: trace.program.source},
        links=flow.links,
        opening=5,
    )


def _buffer(name: str, values: Array, role: Role, scale: tuple[float, float]) -> Panel:
    shape = (1, values.size // _COLUMNS, _COLUMNS)
    return Panel(
        title=name,
        note=f"{values.size} floats, {_COLUMNS} to a line",
        weight=0.6,
        values=values.reshape(shape),
        roles=np.full(shape, role),
        scale=scale,
        addresses=np.arange(values.size).reshape(shape),
        element_bytes=values.itemsize,
        hover={Role.DATA: f"{name}[{{i}}] = {{value}}\nbyte {{i}}·{values.itemsize} = {{address}}"},
        fields={"i": Field("cell", np.arange(values.size))},
    )


def _elements(panel: Panel, cells: Sequence[int]) -> str:
    return f"{panel.title}[{span(cells[0] - panel.first, cells[-1] - panel.first)}]"
