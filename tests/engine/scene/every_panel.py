"""A small scene, made by hand, with every kind of panel."""

import numpy as np

from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.model import (
    Action,
    Board,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Step,
    Strip,
    Track,
    Write,
)

MARKUP = "<img src=x onerror=alert(1)> $\\nope{$"
LONG_LINES = [
    "// One work-item computes one element of C, from a row of A and a column of B.",
    "__kernel void multiply(__global const float *A, __global const float *B, int K)",
    "    sum += A[row * lda + k] * B[k * ldb + col];       // two loads for each term",
    "  C[row * ldc + col] = alpha * sum + beta * C[row * ldc + col] + bias[col] / 2;",
    "  for (int active = get_local_size(0) / 2; active; active /= 2) {",
]


def every_panel():
    board = Board()
    grid = board.add(
        Panel(
            title=MARKUP[:5],
            values=np.array([[[1.5, np.nan, np.inf], [-0.1, 2**40 + 1, 0]]]),
            roles=np.zeros((1, 2, 3), int),
            scale=(0, 2),
            addresses=np.array([[[1, 2, 3], [5, 6, 7]]]),
            element_bytes=2,
            hover={Role.DATA: MARKUP.replace("{", "") + " {value} at {address}"},
        )
    )
    lanes = board.add(
        Panel(
            kind="lanes",
            title="Registers",
            values=np.full((2, 1, 4), np.nan),
            roles=np.full((2, 1, 4), Role.EMPTY),
            block_labels=["item 0", "item 1"],
            row_labels=["v"],
        )
    )
    bits = board.add(
        Panel(
            kind="bits",
            title="Bits",
            values=np.array([[[0x3E00], [np.nan]]]),
            roles=np.array([[[Role.DATA], [Role.EMPTY]]]),
            bit_fields=[("sign", 1), ("exponent", 5), ("fraction", 10)],
            row_labels=["a", "b"],
        )
    )
    lane = lanes.cell(1, 0, 2)
    actions = [
        Action([Write(lane, 1.5, Role.DATA, 0)], [Mark(Outline.LOAD, 0)], "a.cl", 1, 1),
        Action([Write(bits.cell(0, 1, 0), 0xBE00, Role.DATA, lane)], [], "a.cl", 2, 1),
    ]
    strip = Strip(title="memory", panel=grid, length=9, pitch=4, start=1, gap=Role.POISON)
    return Scene(
        description="Every kind of panel",
        panels=board.panels,
        boxes=arrange(above(beside(grid, lanes), bits, strip)),
        actions=actions,
        tracks=[Track("Access", "", [Step([0], MARKUP, "loads"), Step([1], "It", MARKUP)])],
        sources={"a.cl": f"// {MARKUP}\nv = -v;"},
    )
