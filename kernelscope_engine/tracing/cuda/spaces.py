"""Works out which memory each pointer points into. CUDA does not say, and OpenCL must.

Every pointer has an unknown, and pointers that meet share one. Text is written with a mark for
each unknown, which is filled in once the whole kernel has been seen.
"""

import re

from kernelscope_engine.tracing.sites import Space

_KNOWN: tuple[Space, ...] = "private", "global", "local", "constant"
PRIVATE, GLOBAL, SHARED, CONSTANT = range(len(_KNOWN))
WORDS = {PRIVATE: "local", GLOBAL: "global", SHARED: "shared", CONSTANT: "constant"}  # CUDA's

Levels = tuple[int, ...]  # an unknown for each `*` of a type, the outermost first


def mark(unknown: int) -> str:
    return f"\1{unknown}\2"


class Spaces:
    def __init__(self) -> None:
        self._same_as = list(range(len(_KNOWN)))

    def fresh(self, count: int) -> Levels:
        made = range(len(self._same_as), len(self._same_as) + count)
        self._same_as += made
        return tuple(made)

    def find(self, unknown: int) -> int:
        while self._same_as[unknown] != unknown:
            self._same_as[unknown] = unknown = self._same_as[self._same_as[unknown]]
        return unknown

    def join(self, one: int, other: int) -> bool:
        """False if they are known to differ."""
        first, second = sorted((self.find(one), self.find(other)))
        if second >= len(_KNOWN):
            self._same_as[second] = first
        return second >= len(_KNOWN) or first == second

    def settled(self, unknown: int) -> int:
        """A pointer that is only ever null may as well be a global one."""
        found = self.find(unknown)
        return found if found < len(_KNOWN) else GLOBAL

    def filled(self, text: str) -> str:
        return re.sub("\1(\\d+)\2", lambda at: f"__{_KNOWN[self.settled(int(at[1]))]}", text)
