"""Where the lessons put a matrix's rows."""

from kernelscope_engine.base.checks import Array


def pitch_of(matrix: Array, lanes: int, extra: int) -> int:
    """Whole vectors, and then `extra` elements."""
    width: int = matrix.shape[1]
    return width + -width % lanes + extra
