"""The f32 kernels on the road from the textbook to a tuned one, and the packing that they need."""

from dataclasses import replace

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.launch import Program, Size, blocks

from ..elements import Element
from ..tuning import CpuTile
from .arithmetic import Arithmetic
from .chain import Chain, Matrix

_F32 = Arithmetic(Element("f32"), "f32")
_GPU_TILE, _GPU_DEPTH, _TURN = 128, 8, 32
_CPU_BLOCK = {"DOWN": 16, "ACROSS": 8, "DEEP": 512}
_GROUP = (16, 16)
_SIDES = {"naive": 1, "local": 16, "registers": 64}  # of what a work-group makes or reads at once


def ladder_borders(kernel: str, chain: Chain) -> tuple[Size, Size]:
    """The blocks that A and B must be whole numbers of."""
    if kernel == "tuned_cpu":
        tile = CpuTile.on(chain.device)
        return (tile.tall, 1), (1, tile.columns)
    if kernel == "tuned_gpu":
        return (1, 1), (1, _GPU_TILE)
    side, depth = _SIDES[kernel], min(_SIDES[kernel], _GROUP[0])
    return (side, depth), (depth, side)


def multiplied_on_ladder(chain: Chain, kernel: str, a: Matrix, b: Matrix, format_: Array) -> Matrix:
    (rows, _), (_, columns) = a.shape, b.shape
    program = _F32.program(f"gemm_{kernel}")
    if kernel == "tuned_cpu":
        cpu = CpuTile.on(chain.device)
        program, b, tile = _with(program, cpu), _panels(chain, b, cpu), (cpu.tall, cpu.columns)
        items = (
            blocks(b.shape[0], _CPU_BLOCK["ACROSS"]),
            blocks(rows, cpu.tall * _CPU_BLOCK["DOWN"]),
        )
        group = (1, 1)
    elif kernel == "tuned_gpu":
        a, b, tile = _turned(chain, a), _aligned(chain, b), (_GPU_TILE, _GPU_TILE)
        items, group = (columns, blocks(rows, _GPU_TILE)), (_GPU_TILE, 1)
    else:
        each = max(1, _SIDES[kernel] // _GROUP[0])
        tile = (_SIDES[kernel], max(_SIDES[kernel], a.element.lanes))
        items, group = (blocks(columns, each), blocks(rows, each)), _GROUP
    result = chain.make_room("the product", (rows, columns), a.element, tile)
    matrices = {"lhs": ("A", a), "rhs": ("B", b), "dst": ("D", result)}
    chain.launch(program, items, matrices, group, f=format_)
    return result


def _with(program: Program, tile: CpuTile) -> Program:
    return replace(
        program,
        defines={
            **program.defines,
            **tile.defines,
            **{name: str(n) for name, n in _CPU_BLOCK.items()},
        },
    )


def _panels(chain: Chain, b: Matrix, tile: CpuTile) -> Matrix:
    depth, columns = b.shape
    shape = blocks(columns, tile.columns), depth * tile.columns
    result = chain.make_room("packed B", shape, b.element, (1, 1))
    program = _with(_F32.program("pack_panels"), tile)
    chain.launch(program, (blocks(depth, 8), 1), {"src": ("B", b), "dst": ("D", result)}, (1, 1))
    return result


def _turned(chain: Chain, a: Matrix) -> Matrix:
    depth, rows = _whole(a.shape[::-1])
    result = chain.make_room("packed A", (depth, rows), a.element, (1, 1))
    group = (_TURN, 4)
    items = depth, rows // _TURN * group[1]
    chain.launch(_F32.program("pack_turned"), items, {"src": ("A", a), "dst": ("D", result)}, group)
    return result


def _aligned(chain: Chain, b: Matrix) -> Matrix:
    """B itself, if its rows start on 16 bytes and K is whole turns."""
    shape = _whole(b.shape)
    if shape[0] == b.shape[0] and not np.any(b.struct[:2] % 16):
        return b
    result = chain.make_room("packed B", shape, b.element, (1, 1))
    matrices = {"src": ("B", b), "dst": ("D", result)}
    chain.launch(_F32.program("pack_aligned"), shape[::-1], matrices, (_GPU_TILE, 1))
    return result


def _whole(shape: Size) -> tuple[int, int]:
    depth, length = shape
    return depth + -depth % _GPU_DEPTH, length + -length % _GPU_TILE
