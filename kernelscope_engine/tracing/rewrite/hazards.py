"""Code that a scout's made-up data could make fatal. runtime.cl has the macros that tame it."""

from clang.cindex import CursorKind, TypeKind

from kernelscope_engine.tracing.parse.syntax import Cursor, Tree, children, is_constant, value_type


def divisor_type(operator: str, right: Cursor) -> str | None:
    """None unless this divides by a whole number that may vary."""
    value = value_type(right.type) if operator in ("/", "%", "/=", "%=") else None
    if value is None or "int" not in (value.element or "") or is_constant(right):
        return None
    return value.spelling


def private_length(tree: Tree, array: Cursor, index: Cursor) -> int | None:
    """Of an array that is not in memory; None if it is unknown or the index needs no care."""
    whole = tree.unwrapped(array)
    type_ = whole.type.get_canonical()
    if whole.kind == CursorKind.DECL_REF_EXPR and whole.referenced.kind == CursorKind.PARM_DECL:
        return None  # it only looks like an array
    if type_.kind != TypeKind.CONSTANTARRAY or is_constant(index):
        return None
    return int(type_.element_count)


def jumps_back(goto: Cursor) -> bool:
    return bool(children(goto)[0].referenced.location.offset < goto.location.offset)
