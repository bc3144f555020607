"""What a kernel's text hints of its sizes. Only a first form rests on it, so patterns will do."""

import re
from contextlib import suppress
from math import prod

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.launch import Program, Size
from tools.workbench.sizes import Scope, constants_of

_MOST_READ = 50_000  # characters
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TILE = r"\b(?:__shared__|__local|local) [\w ]{1,60}((?:\[[^\]]{1,80}\] ?){1,3})[;,]"
_MOST_ITEMS = 1024


class Clues:
    def __init__(self, program: Program, kernel: str) -> None:
        name, _, arguments = kernel.removesuffix(">").partition("<")
        text = " ".join(_COMMENT.sub(" ", program.source[:_MOST_READ]).split())
        heading = rf"\b{re.escape(name)} ?\([^;{{]{{0,2000}}\{{"
        before, *after = re.split(heading, text, maxsplit=1)
        self._body = re.split(r"\b(?:__global__|__kernel|int main)\b", (after or [before])[0])[0]
        template = re.search(r"template ?<([^<>;{]*)>[^;{}]*$", before[-500:])
        names = re.findall(r"(\w+) ?(?:=[^,]*)?(?:,|$)", template[1]) if template else []
        instance = dict(zip(names, arguments.split(","), strict=False)) if arguments else {}
        self.scope = Scope(constants_of(program) | instance)

    @property
    def tells_groups_apart(self) -> bool:
        """If it does not, two groups would do the same."""
        places = r"blockIdx|get_(?:global|group)_|this_grid|group_index"
        is_within_one = re.search(r"threadIdx|get_local_id", self._body)
        return bool(re.search(places, self._body)) or not is_within_one

    def tile(self, dimensions: int) -> Size | None:
        """The group that its first array in local memory was made for, less any padding."""
        found = re.search(_TILE, self._body)
        sides = re.findall(r"\[([^\]+]+)", found[1]) if found else []
        with suppress(InputError):
            tile = tuple(self.scope.sizes("", side)[0] for side in reversed(sides))
            items = prod(tile)
            if len(tile) == dimensions and 1 < items <= _MOST_ITEMS and items.bit_count() == 1:
                return tile
        return None

    def indices_along(self, axis: int) -> list[str]:
        place = rf"(?:blockIdx\.{'xyz'[axis]}|get_(?:global|group)_id ?\( ?{axis})"
        return re.findall(rf"\b(\w{{1,60}}) ?=[^;,=]{{0,80}}?{place}", self._body)[:8]

    def bounds_of(self, index: str) -> list[str]:
        """The names that it is held against."""
        return re.findall(rf"\b{index} ?(?:<|>=) ?([\w.]+) ?[)&|;?]", self._body) if index else []

    def products_in(self, buffer: str) -> list[tuple[str, str]]:
        """The two sides of each `*` in its indices, and in what is added to it."""
        uses = rf"\b{re.escape(buffer)} ?(?:\[([^;\]]{{0,120}})|\+([^;]{{0,120}}))"
        indices = ";".join(map("".join, re.findall(uses, self._body)[:16]))
        return re.findall(r"(\w*) ?\* ?(?=(\w*))", indices)

    def is_only_stored_to(self, buffer: str) -> bool:
        uses = rf"\b{re.escape(buffer)} ?\[[^;\]]{{0,120}}\] ?(=(?!=))?"
        stores = re.findall(uses, self._body)
        return bool(stores) and all(stores)
