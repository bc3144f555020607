"""The calls into runtime.cl that replace a kernel's accesses, and the table of their sites."""

from clang.cindex import CursorKind

from kernelscope_engine.tracing.parse.syntax import Cursor, Tree
from kernelscope_engine.tracing.trace import Site, SiteKind, Space


class Emitter:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.sites: list[Site] = []
        self._names = 0
        self._assigned: dict[tuple[int, int], str] = {}

    def temporary(self) -> str:
        self._names += 1
        return f"ks__{self._names}"

    def note_assignment(self, value: Cursor, variable: str) -> None:
        """If `value` turns out to be a load, its site is named after the variable."""
        inner = self._tree.unwrapped(value)
        self._assigned[self._tree.span(inner)] = variable
        if inner.kind == CursorKind.CALL_EXPR and inner.spelling.startswith("as_"):
            for same_bits in inner.get_arguments():
                self.note_assignment(same_bits, variable)

    def site(
        self,
        kind: SiteKind,
        at: Cursor,
        size: int,
        element: str | None,
        name: str = "",
        alignment: int = 1,
        lead: int = 0,
    ) -> int:
        if kind == "watch":
            name = " ".join(self._tree.source(at).split())
        elif kind == "load" and not name:
            name = self._assigned.get(self._tree.span(at), "")
        self.sites.append(Site(kind, *self._tree.origin(at), size, element, name, alignment, lead))
        return len(self.sites) - 1

    def move(
        self, site: int, space: Space, address: str, value: str, lane_stride: str | None = None
    ) -> str:
        """A statement that moves a site's bytes between memory and the private pointer `value`."""
        kind, size = self.sites[site].kind, self.sites[site].size
        pieces = f"{size // self.sites[site].lanes}, {lane_stride}" if lane_stride else f"{size}, 0"
        return (
            f"ks__{kind}__{space}(ks__, {site}, (ulong)(size_t)({address}), "
            f"(uchar *)({value}), {size}, {pieces});"
        )

    def log(
        self, site: int, value: str, buffer: str = "-1", offset: str = "0", outside: str = "0"
    ) -> str:
        size = self.sites[site].size
        return (
            f"ks__log(ks__, {site}, {buffer}, {offset}, 0, {outside}, (uchar *)&{value}, {size});"
        )


def block(*statements: str) -> str:
    """Statements as one expression, whose value is the last one's. Every OpenCL compiler in use
    descends from Clang, which has this form."""
    return "({ " + " ".join(statements) + " })"
