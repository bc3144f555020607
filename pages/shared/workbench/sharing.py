"""A kernel with its form and reference, into and out of a link or a file. Neither runs anything."""

import hashlib
import re
from dataclasses import asdict

import streamlit as st

from kernelscope_engine.base.errors import InputError
from pages.shared.editor import Heard
from pages.shared.workbench import belonging
from pages.shared.workbench.start import Start
from tools.workbench.setup import Setup
from tools.workbench.setup_file import SUFFIX, as_file, as_link, from_file, from_link
from tools.workbench.values import values_of

# The text follows a #, which no browser sends. With this digest of it before that, each link is a
# page of its own, and has a draft of its own.
SHARED = "shared"
_READ = "the link that was read"
_FRAGMENT = """export default ({ setStateValue }) => {
  setStateValue("text", location.hash.slice(1));
};"""


def from_the_link() -> Start | None:
    """None until the browser has said what follows the #."""
    digest = st.query_params[SHARED]
    if st.session_state.get(_READ, [None])[0] != digest:
        component = st.components.v2.component("fragment", js=_FRAGMENT)
        told = component(key=f"fragment {digest}", height=0, on_text_change=lambda: None)
        if (text := told.get("text")) is None:
            return None
        setup = from_link(str(text))
        start = Start(f"workbench {SHARED} {_digest(str(text))}", setup, values_of(setup), False)
        st.session_state[_READ] = digest, start
        st.rerun()
    found: Start = st.session_state[_READ][1]
    return found


def open_if_asked(heard: Heard, start: Start) -> None:
    if not heard.question or heard.question.what != "open":
        return
    try:
        setup = from_file(heard.question.text, heard.question.name)
    except InputError as error:
        heard.reply(error=str(error))
        return
    heard.draft = start.draft_of(setup)
    belonging.offer(heard, values_of(setup))
    heard.reply(draft=asdict(heard.draft))
    belonging.put_in_the_address(
        belonging.in_the_address(), kernel=setup.kernel or None, language=setup.language or None
    )


def save_if_asked(heard: Heard, setup: Setup) -> None:
    try:
        match heard.question and heard.question.what:
            case "link":
                text = as_link(setup)
                heard.reply(text=f"?{SHARED}={_digest(text)}#{text}")
            case "file":
                name = re.sub(r"\W+", "_", setup.kernel).strip("_") or "kernel"
                heard.reply(name=name + SUFFIX, text=as_file(setup))
    except InputError as error:
        heard.reply(error=str(error))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
