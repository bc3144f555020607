"""How deep macros, statements and expressions may nest."""

import sys

from kernelscope_engine.base.limits import MAX_NESTING

_FRAMES_PER_LEVEL = 10


def allow_deep_nesting() -> None:
    """Python's own limit would end a sum at 250 terms, and libclang would swallow the error."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES_PER_LEVEL * MAX_NESTING))
