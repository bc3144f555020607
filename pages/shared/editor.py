"""The player with a code editor in it, and the rule on who may use that."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

import streamlit as st
from streamlit.components.v1 import declare_component

from kernelscope_engine.base.limits import MAX_SOURCE
from kernelscope_engine.player.bundle import VENDOR, player_script, player_style
from kernelscope_engine.player.standalone import Look, player_data
from kernelscope_engine.scene.model import Remark, Scene
from kernelscope_engine.scene.source_text import PHRASE, WORDS
from tools.workbench import drafts, permission

EDITING_IS_OFF = (
    "Editing is off here, since a kernel is native code that would run on the server. To edit, "
    "run Kernelscope on your own computer, or ask its owner to start it with --allow-edit."
)
_COMPONENT, _DRAFTS, _SENT = "editor", "drafts that were run", "the editor's data"
_MOST_DRAFTS = 40


@dataclass(frozen=True)
class Draft:
    files: Mapping[str, str] = field(default_factory=dict)  # only those that differ
    defines: str = ""
    run: str = ""  # changes with each press of Run, so that the same text runs again


def may_edit() -> bool:
    return permission.may_edit(st.get_option("server.address"), st.context.headers.to_dict())


def submitted(key: str) -> Draft | None:
    """What this session last ran. Text gets here by the Run button alone, never by a link."""
    draft: Draft | None = st.session_state.get(_DRAFTS, {}).get(key)
    return draft if may_edit() else None


def show(
    key: str,
    originals: Mapping[str, str],
    scene: Scene | None,
    problems: Sequence[Remark] = (),
    *,
    reserve: int = 0,
    is_open: bool = False,
    is_locked: bool = False,
    with_facts: bool = True,
) -> None:
    """`originals` starts with the kernel's file. `problems` say why there is no scene.

    The browser keeps a draft under `key`. With `is_open`, the user may add headers and defines.
    """
    draft = submitted(key) or Draft()
    setup = {
        "key": key,
        "originals": list(originals.items()),
        "digests": drafts.digests(originals),
        "released": drafts.released_digests(key),
        "dialect": {"words": WORDS, "phrase": PHRASE},
        "isOpen": is_open,
        "isLocked": is_locked or not may_edit(),
        "mostCharacters": MAX_SOURCE,
    }
    content = setup, reserve, draft, scene, list(problems)
    if st.session_state.get(_SENT, [None])[0] != content:
        st.session_state[_SENT] = (
            content,
            player_data(
                scene,
                Look(reserve, with_facts=with_facts),
                setup=setup,
                ran=asdict(draft),
                problems=[problem._asdict() for problem in problems],
            ),
        )
    # As a file of its own, CodeMirror is fetched once, and travels with no rerun.
    vendor = declare_component("vendor", VENDOR)
    component = st.components.v2.component(
        _COMPONENT, css=player_style(with_editor=True), js=player_script(f"component/{vendor.name}")
    )
    component(key=_COMPONENT, data=st.session_state[_SENT][1], on_run_change=_take_draft)


def _take_draft() -> None:
    match st.session_state[_COMPONENT].get("run"):
        case {"key": str(key), "files": dict(files), "defines": str(defines)} if may_edit():
            kept = st.session_state.setdefault(_DRAFTS, {})
            kept.pop(key, None)
            texts = {name: str(text) for name, text in files.items()}
            kept[key] = Draft(texts, defines, uuid.uuid4().hex)
            if len(kept) > _MOST_DRAFTS:
                del kept[next(iter(kept))]
