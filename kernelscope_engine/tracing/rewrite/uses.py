"""What becomes of a value. It decides whether a doubtful one is a fault."""

import re
from itertools import pairwise

from clang.cindex import CursorKind

from kernelscope_engine.device.warps import SHUFFLE
from kernelscope_engine.tracing.parse.preprocess import WATCH_CALL
from kernelscope_engine.tracing.parse.syntax import (
    Cursor,
    Tree,
    children,
    outwards,
    pointee_space,
    space_of,
    value_type,
)

# These keep some of what they are given, and drop the rest.
_CHOOSES = re.compile(rf"(bit)?select|shuffle2?|\w+_(broadcast|shuffle\w*)|{WATCH_CALL}")
_ASSIGNMENTS = CursorKind.BINARY_OPERATOR, CursorKind.COMPOUND_ASSIGNMENT_OPERATOR
_TESTS = "==", "!=", "<", ">", "<=", ">=", "&&", "||"


def may_be_dropped(tree: Tree, value: Cursor) -> bool:
    """A right kernel can work out junk, as long as it picks something else."""
    for inner, outer in pairwise(outwards(value)):
        if not outer.kind.is_expression():
            break
        if outer.kind == CursorKind.CALL_EXPR and _CHOOSES.fullmatch(outer.spelling):
            return bool(outer.spelling == WATCH_CALL or inner != children(outer)[-1])
        if outer.kind == CursorKind.CALL_EXPR and re.fullmatch(SHUFFLE, outer.spelling):
            return bool(inner == children(outer)[2])  # the value, which nobody need read
        if outer.kind == CursorKind.CONDITIONAL_OPERATOR and _is_vector(children(outer)[0]):
            return True  # both sides are worked out
        if outer.kind == CursorKind.CSTYLE_CAST_EXPR and outer.type.spelling == "void":
            return True
    return False


def bytes_needed(tree: Tree, load: Cursor, size: int | str) -> int | str:
    """How much of a private value must be set. Spare lanes and fields may travel with the rest."""
    if may_be_dropped(tree, load):
        return 0
    return size if _is_vector(load) and _is_stored_whole(tree, load) else 1


def _is_vector(cursor: Cursor) -> bool:
    value = value_type(cursor.type)
    return bool(value and value.lanes > 1)


def _is_stored_whole(tree: Tree, vector: Cursor) -> bool:
    """Whether every lane has a part in what this statement puts in global memory."""
    for inner, outer in pairwise(outwards(vector)):
        parts = children(outer)
        if outer.kind in _ASSIGNMENTS and space_of(parts[0].type) == "global":
            return True
        if outer.kind == CursorKind.CALL_EXPR:
            if outer.spelling.startswith("vstore"):
                return pointee_space(parts[-1].type) == "global"
            if outer.get_definition():  # a helper may use some lanes only
                break
        is_swizzle = outer.kind == CursorKind.UNEXPOSED_EXPR and tree.span(outer) != tree.span(
            inner
        )
        if is_swizzle or outer.kind == CursorKind.ARRAY_SUBSCRIPT_EXPR:
            break
        if not outer.kind.is_expression():
            break
    return False


def is_tested(tree: Tree, value: Cursor, follow: bool = True) -> bool:
    """Whether it may decide a branch, at once or by way of a variable."""
    *_, function = chain = list(outwards(value))
    for inner, outer in pairwise(chain):
        parts, kind = children(outer), outer.kind
        if kind == CursorKind.RETURN_STMT:
            return True
        if kind in (CursorKind.IF_STMT, CursorKind.WHILE_STMT, CursorKind.CONDITIONAL_OPERATOR):
            if inner == parts[0]:
                return True
        elif kind in (CursorKind.DO_STMT, CursorKind.FOR_STMT):
            return bool(inner != parts[0 if kind == CursorKind.DO_STMT else -1])
        operator = tree.between(*parts) if kind == CursorKind.BINARY_OPERATOR else ""
        if operator in _TESTS:
            return True
        if kind == CursorKind.VAR_DECL or (operator == "=" and inner != parts[0]):
            variable = outer if kind == CursorKind.VAR_DECL else tree.unwrapped(parts[0]).referenced
            return (
                follow
                and variable is not None
                and any(
                    is_tested(tree, each, follow=False)
                    for each in tree.contents(function)
                    if each.kind == CursorKind.DECL_REF_EXPR and each.referenced == variable
                )
            )
        if not kind.is_expression() or kind == CursorKind.ARRAY_SUBSCRIPT_EXPR:
            break
    return False
