"""One `alignvec` at a byte offset of the user's choice."""

import numpy as np

from kernelscope_engine.base.words import labels, span
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.scene.arrangement import above, arrange
from kernelscope_engine.scene.model import (
    Action,
    Board,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Step,
    Track,
    Write,
)
from kernelscope_engine.tracing.record.origins import measure_origins
from lessons._kit.tensor_panels import dense_panel
from ops.elements import VECTOR_BYTES
from ops.lanes.conv3x3 import align_once
from ops.lanes.halves import F16

USUAL_OFFSET = 14


def explore(offset: int, portable: bool, device: Device) -> tuple[Run, Scene]:
    halves = np.arange(1, 2 * F16.lanes + 1, dtype=F16.dtype)
    run = align_once(halves, offset, device, portable)
    (trace,) = run.traces
    origins = measure_origins(trace).buffers["dst"].tolist()
    board = Board()

    def row(title: str, values: np.ndarray, is_empty: bool, **look: object) -> Panel:
        is_bytes = values.itemsize == 1
        return board.add(
            dense_panel(
                title, "bytes" if is_bytes else "lanes", values[None, None], is_empty,
                scale=(0, 255 if is_bytes else halves.max()), aspect=values.itemsize, row_labels=(),
                weight=values.nbytes, rules=(0, VECTOR_BYTES // values.itemsize), **look,
            )
        )  # fmt: skip

    row("u and v", halves, False, note="eight halves each", column_labels=labels([*range(8)] * 2))
    pair = row("The same, as bytes", halves.view(np.uint8), False)
    result = row("The result's bytes", run.output, True)
    lanes = row("The result", run.output.view(F16.dtype), True, note="read as halves")

    moves = [
        Write(result.first + byte, value, Role.DATA, pair.first + origin)
        for byte, (origin, value) in enumerate(zip(origins, run.output.tolist(), strict=True))
    ]
    is_whole = origins[0] % F16.dtype.itemsize == 0
    role = Role.DATA if is_whole else Role.FAULT
    read = [
        Write(lanes.first + n, v, role) for n, v in enumerate(run.output.view(F16.dtype).tolist())
    ]
    marks = [
        Mark(Outline.STORE, result.first, 1, VECTOR_BYTES),
        Mark(Outline.WINDOW, pair.first + origins[0], 1, VECTOR_BYTES),
    ]
    site = trace.sites[trace.watches["site"][0]]
    outcome = (
        f"the lanes have moved by {origins[0] // F16.dtype.itemsize}."
        if is_whole
        else "each lane is now a byte of one half and a byte of the next."
    )
    step = Step(
        [0], f"alignvec(u, v, {offset})", f"takes bytes {span(origins[0], origins[-1])}: {outcome}"
    )
    return run, Scene(
        description="Two vectors as halves and as bytes, and the 16 bytes cut from them.",
        panels=board.panels,
        boxes=arrange(above(*board.panels)),
        actions=[Action(moves + read, marks, site.file, site.line, 0)],
        tracks=[Track("Call", "The whole alignvec", [step])],
        sources=trace.program.files,
        links=np.array([(move.source, move.cell) for move in moves]),
        legend={Role.FAULT: "torn between two halves"},
    )
