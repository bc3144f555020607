"""The calls into runtime.cl that replace a kernel's accesses, and the table of their sites."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from clang.cindex import CursorKind

from kernelscope_engine.tracing.parse.syntax import Cursor, Tree, Type, pointee, pointee_space
from kernelscope_engine.tracing.parse.translated import as_written
from kernelscope_engine.tracing.rewrite.uses import bytes_needed
from kernelscope_engine.tracing.sites import Site, SiteKind, Space


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(text: str, start: int, end: int, edits: Iterable[Edit]) -> str:
    """Edits at one place keep their order."""
    pieces = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join([*pieces, text[start:end]])


class Emitter:
    def __init__(self, tree: Tree, checks: bool) -> None:
        """With `checks`, private memory, indices and divisors are followed too."""
        self.tree, self.checks = tree, checks
        self.sites: list[Site] = []
        self.loops = 0  # around the code that is being rewritten, in its function
        self._names = 0
        self._assigned: dict[tuple[int, int], str] = {}

    @property
    def depth(self) -> str:
        """An expression for the words of the trail that lead here."""
        return f"ks__depth + {2 * self.loops}"

    @contextmanager
    def inside_loop(self) -> Iterator[None]:
        self.loops += 1
        yield
        self.loops -= 1

    def temporary(self) -> str:
        self._names += 1
        return f"ks__{self._names}"

    def target_space(self, pointer: Type) -> Space | None:
        """None for what is not a pointer, or points at what is not followed."""
        is_private = self.checks and pointee(pointer) is not None
        return pointee_space(pointer) or ("private" if is_private else None)

    def note_assignment(self, value: Cursor, variable: str) -> None:
        """If `value` turns out to be a load, its site is named after the variable."""
        inner = self.tree.unwrapped(value)
        self._assigned[self.tree.span(inner)] = as_written(variable)
        if inner.kind == CursorKind.CALL_EXPR and inner.spelling.startswith("as_"):
            for same_bits in inner.get_arguments():
                self.note_assignment(same_bits, variable)

    def site(self, kind: SiteKind, at: Cursor, size: int = 0, **fields: Any) -> int:
        if kind == "load":
            fields.setdefault("name", self._assigned.get(self.tree.span(at), ""))
        self.sites.append(Site(kind, *self.tree.origin(at), size, **fields))
        return len(self.sites) - 1

    def move(
        self,
        kind: SiteKind,
        at: Cursor,
        space: Space,
        address: str,
        value: str,
        size: int | str,
        lane_stride: str = "",
        **fields: Any,
    ) -> str:
        """A statement that moves bytes between memory and the private pointer `value`.

        Only in private memory may `size` be an expression.
        """
        ends = f"(ulong)(size_t)({address}), (uchar *)({value}), {size}"
        if space == "private":
            needed = bytes_needed(self.tree, at, size) if kind == "load" else 0
            site = self.site(kind, at, space=space)
            return f"ks__private(ks__, {site}, {ends}, {int(kind == 'store')}, {needed});"
        assert isinstance(size, int)
        site = self.site(kind, at, size, space=space, **fields)
        pieces = f"{size // self.sites[site].lanes}, {lane_stride}" if lane_stride else f"{size}, 0"
        return f"ks__{kind}__{space}(ks__, {site}, {self.depth}, {ends}, {pieces});"

    def log(
        self, site: int, value: str, buffer: str = "-1", offset: str = "0", outside: str = "0"
    ) -> str:
        return (
            f"ks__log(ks__, {site}, {self.depth}, {buffer}, {offset}, 0, {outside}, "
            f"(uchar *)&{value}, {self.sites[site].size});"
        )

    def aside(
        self,
        kind: SiteKind,
        at: Cursor,
        offset: str,
        value: str = "0",
        buffer: str = "-1",
        **fields: Any,
    ) -> str:
        site = self.site(kind, at, 8, **fields)
        return f"ks__aside(ks__, {site}, {self.depth}, {buffer}, {offset}, {value});"

    def failure(self, site: int, condition: str, value: str = "0") -> str:
        size = self.sites[site].size
        return f"if ({condition}) ks__fail(ks__, {site}, -1, 0, 0, (uchar *){value}, {size});"


def block(*statements: str) -> str:
    """Statements as one expression, whose value is the last one's. Every OpenCL compiler in use
    descends from Clang, which has this form."""
    return "({ " + " ".join(statements) + " })"
