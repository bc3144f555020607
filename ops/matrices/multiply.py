"""One way in to every multiply kernel."""

from kernelscope_engine.device.launch import Argument, Size

from ..elements import Element
from ..tuning import check_no_local_size, tuned_for
from .arithmetic import Arithmetic
from .chain import TILE_ROWS, Chain, Matrix
from .ladder import ladder_borders, multiplied_on_ladder
from .product import LADDER
from .steps import multiplied_in_tiles


def kernel_and_borders(chain: Chain, variant: str, element: Element) -> tuple[str, Size, Size]:
    """The kernel, and the blocks that its A and its B must be whole numbers of."""
    if variant in (*LADDER, "tuned"):
        check_no_local_size(chain.options)
        kernel = tuned_for(variant, chain.device)
        return kernel, *ladder_borders(kernel, chain)
    return variant, (1 if variant == "vector" else TILE_ROWS, element.lanes), (1, element.lanes)


def multiplied(
    chain: Chain, kernel: str, a: Matrix, b: Matrix, arithmetic: Arithmetic, scaling: Argument
) -> Matrix:
    if kernel in LADDER:
        return multiplied_on_ladder(chain, kernel, a, b, scaling)
    return multiplied_in_tiles(chain, kernel, a, b, arithmetic, scaling)
