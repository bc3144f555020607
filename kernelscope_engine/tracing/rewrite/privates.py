"""The private variables that checks.cl follows: arrays, and those that start with no value."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from clang.cindex import CursorKind, TypeKind

from kernelscope_engine.tracing.parse.signature import dtype_of
from kernelscope_engine.tracing.parse.syntax import (
    Cursor,
    Tree,
    Type,
    children,
    is_array,
    outwards,
    space_of,
)
from kernelscope_engine.tracing.parse.translated import as_written
from kernelscope_engine.tracing.sites import Memory, Space


def declared_memory(variable: Cursor, name: str, space: Space) -> Memory:
    """What NumPy has no type for, such as a pointer, is so many bytes."""
    type_, shape = variable.type.get_canonical(), []
    while type_.kind == TypeKind.CONSTANTARRAY:
        shape.append(type_.element_count)
        type_ = type_.element_type.get_canonical()
    dtype = dtype_of(type_) or np.dtype((np.void, max(type_.get_size(), 1)))
    if space == "private" and dtype.shape and type_.kind == TypeKind.RECORD:  # CUDA's float4
        dtype = np.dtype([(lane, dtype.base) for lane in "xyzw"[: dtype.shape[0]]])
    return Memory(name, space, dtype.base, (*shape, *dtype.shape), is_declared=True)


class Privates:
    def __init__(self, tree: Tree, functions: Sequence[Cursor]) -> None:
        self.memories: list[Memory] = []
        self.set_bytes = 0
        # By where each is declared: its number, and its first bit in `is_set`, or -1.
        self._known: dict[int, tuple[int, int]] = {}
        doubtful = {at for function in functions for at in _maybe_read_first(tree, function)}
        for cursor in (each for function in functions for each in tree.contents(function)):
            if cursor.kind not in (CursorKind.VAR_DECL, CursorKind.PARM_DECL):
                continue
            is_variable = cursor.kind == CursorKind.VAR_DECL
            if space_of(cursor.type) or (is_array(cursor.type) and not is_variable):
                continue
            starts_unset = is_variable and tree.initializer(cursor) is None
            if _holds_array(cursor.type) or (starts_unset and cursor.location.offset in doubtful):
                memory = declared_memory(cursor, as_written(cursor.spelling), "private")
                first_bit = 8 * self.set_bytes if starts_unset else -1
                self._known[cursor.location.offset] = len(self.memories), first_bit
                self.memories.append(memory)
                self.set_bytes += -(-memory.nbytes // 8) * starts_unset

    def __contains__(self, variable: Cursor) -> bool:
        return variable.location.offset in self._known

    def address(self, variable: Cursor) -> str:
        (number, first_bit), name = self._known[variable.location.offset], variable.spelling
        return f"ks__own(ks__, {number}, (uchar *)&{name}, sizeof({name}), {first_bit})"

    def forgetting(self, variable: Cursor) -> str:
        """The statement for its declaration: a later turn or call finds it unset again."""
        number, first_bit = self._known.get(variable.location.offset, (0, -1))
        if first_bit < 0:
            return ""
        return f"ks__mark(ks__, {first_bit}, {self.memories[number].nbytes}, 0); "


def _maybe_read_first(tree: Tree, function: Cursor) -> Iterator[int]:
    """Where each variable is declared that some mention finds with no plain `x = ...` before it.

    To follow the others too, such as the counter in `for (i = 0; ...)`, would only be slow.
    """
    is_set: dict[int, range] = {}  # the text in which it certainly is
    contents = tree.contents(function)
    has_jumps = any(each.kind == CursorKind.LABEL_STMT for each in contents)
    for mention in (each for each in contents if each.kind == CursorKind.DECL_REF_EXPR):
        variable = mention.referenced.location.offset
        if mention.location.offset in is_set.get(variable, ()):
            continue
        _, whole, *around = islice(outwards(mention), 4)
        is_assignment = whole.kind == CursorKind.BINARY_OPERATOR and children(whole)[0] is mention
        if is_assignment and tree.between(*children(whole)) == "=" and not has_jumps:
            is_statement = around[0].kind == CursorKind.COMPOUND_STMT
            is_statement &= around[1].kind != CursorKind.SWITCH_STMT  # which may jump past it
            if is_statement or tree.is_start_of(around[0], whole):
                is_set[variable] = range(tree.span(whole)[1], tree.span(around[0])[1])
                continue
        yield variable


def _holds_array(declared: Type) -> bool:
    type_ = declared.get_canonical()
    fields = type_.get_fields() if type_.kind == TypeKind.RECORD else ()
    return is_array(type_) or any(_holds_array(field.type) for field in fields)
