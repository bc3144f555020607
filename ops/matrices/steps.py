"""Each function adds one stage to a chain."""

from kernelscope.checks import Array
from kernelscope.device.launch import Program

from ..elements import Element
from ..sources import load_program
from .arithmetic import Arithmetic
from .chain import TILE_ROWS, Chain, Matrix


def blocks(length: int, size: int) -> int:
    return -(-length // size)


def interleaved(chain: Chain, a: Matrix) -> Matrix:
    (rows, depth), lanes = a.shape, a.element.lanes
    shape = blocks(rows, TILE_ROWS), TILE_ROWS * depth
    result = chain.make_room("interleaved A", shape, a.element, (1, TILE_ROWS * lanes))
    items = blocks(depth, lanes), shape[0]
    chain.launch(_copier("interleave", a.element), items, {"src": ("A", a), "dst": ("D", result)})
    return result


def transposed(chain: Chain, b: Matrix) -> Matrix:
    (depth, columns), lanes = b.shape, b.element.lanes
    strips = blocks(columns, lanes)
    result = chain.make_room("transposed B", (strips, lanes * depth), b.element, (1, 1))
    matrices = {"src": ("B", b), "dst": ("D", result)}
    chain.launch(_copier("transpose", b.element), (strips, depth), matrices)
    return result


def multiplied(
    chain: Chain, kernel: str, a: Matrix, b: Matrix, arithmetic: Arithmetic, format_: Array
) -> Matrix:
    """A * B by gemm_KERNEL, after the reshaping that it needs."""
    shape, element = (a.shape[0], b.shape[1]), a.element
    tile = (1 if kernel == "vector" else TILE_ROWS, element.lanes)
    if kernel in ("midgard", "bifrost"):
        a, b = interleaved(chain, a), transposed(chain, b)
    result = chain.make_room("the product", shape, element, tile)
    chain.launch(
        arithmetic.program(f"gemm_{kernel}"),
        (blocks(shape[1], tile[1]), blocks(shape[0], tile[0])),
        {"lhs": ("A", a), "rhs": ("B", b), "dst": ("D", result)},
        f=format_,
    )
    return result


def add_matrix(chain: Chain, c: Matrix, d: Matrix, arithmetic: Arithmetic, beta: float) -> None:
    items = blocks(d.shape[1], d.element.lanes), d.shape[0]
    matrices = {"src": ("C", c), "dst": ("D", d)}
    chain.launch(arithmetic.program("matrix_add"), items, matrices, f=arithmetic.scaling(beta))


def _copier(kernel: str, element: Element) -> Program:
    return load_program("gemm", kernel, element.copy_defines | {"L": str(element.lanes)})
