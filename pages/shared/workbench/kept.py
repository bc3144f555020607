"""The versions that a user has kept. The browser stores them; getting one back runs nothing."""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import streamlit as st

from kernelscope_engine.base.errors import InputError
from tools.workbench.setup import Setup
from tools.workbench.setup_file import as_file, from_file

MOST_KEPT = 20
_COMPONENT, _SHELF = "kept-versions", "kept versions"


@dataclass(frozen=True)
class Kept:
    setup: Setup
    time: float

    @property
    def label(self) -> str:
        name = self.setup.kernel or next(iter(self.setup.files))
        return f"{name[:40]}, {time.strftime('%d %b %H:%M:%S', time.localtime(self.time))}"


@dataclass
class Shelf:
    versions: dict[str, Kept] = field(default_factory=dict)
    known: set[str] = field(default_factory=set)  # the browser need not send these
    unsaved: set[str] = field(default_factory=set)
    forgotten: set[str] = field(default_factory=set)
    is_refused: bool = False  # the browser stores nothing

    def keep(self, setup: Setup) -> str:
        name = uuid.uuid4().hex
        self.versions[name] = Kept(setup, time.time())
        self.known.add(name)
        self.unsaved.add(name)
        return name

    def forget(self, name: str) -> None:
        self.versions.pop(name, None)
        self.unsaved.discard(name)
        self.forgotten.add(name)


def shelf() -> Shelf:
    found: Shelf = st.session_state.setdefault(_SHELF, Shelf())
    return found


def keep_in_the_browser() -> None:
    own = shelf()
    unsaved = {name: own.versions[name] for name in own.unsaved}
    data = {
        "unsaved": {n: {"file": as_file(k.setup), "time": k.time} for n, k in unsaved.items()},
        "forgotten": sorted(own.forgotten),
        "known": sorted(own.known),
    }
    component = st.components.v2.component("kept", js=_script())
    component(key=_COMPONENT, data=data, on_stored_change=_take_stored)


@cache
def _script() -> str:
    return Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def _take_stored() -> None:
    own = shelf()
    match st.session_state[_COMPONENT].get("stored"):
        case {"found": dict(found), "tried": list(tried), "isRefused": bool(is_refused)}:
            own.is_refused = is_refused
            own.unsaved.difference_update(map(str, tried))
            own.known.update(found)
            for name, entry in found.items():
                match entry:
                    case {"file": str(text), "time": int(when) | float(when)} if 0 < when < 2**33:
                        with suppress(InputError):
                            own.versions[name] = Kept(from_file(text), when)
