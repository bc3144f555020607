"""The workbench: edit any kernel, see what it does, and be told what is wrong with it."""

import streamlit as st

from lessons._kit.address import complaint, one_of
from pages.shared import editor, frame, link
from pages.shared.workbench.edited import show_lesson
from pages.shared.workbench.own import show_own
from tools.course.catalog import NAMES
from tools.workbench.examples import EXAMPLES

START = "lesson"
starts = [*EXAMPLES, *NAMES]
labels = {name: f"Example: {name}" for name in EXAMPLES} | {"own": "A kernel of your own"}


def start_afresh() -> None:
    st.query_params.from_dict({START: st.session_state["start"], **link.of_the_device()})


start = st.query_params.get(START, starts[0])
if start not in starts:
    link.complain(complaint(START, start, one_of(starts)))
    start = starts[0]
st.session_state["start"] = start
st.sidebar.selectbox(
    "Start from",
    starts,
    format_func=lambda name: labels.get(name, f"Lesson: {name}"),
    key="start",
    on_change=start_afresh,
    help="Each keeps its own draft, in this browser.",
)
sidebar = st.sidebar.container()
device = frame.pick_device(with_notice=False)

with st.container(gap=None, key="heading"):
    st.title("Workbench")
    st.caption(
        "Change the kernel and press Run. It runs on your device, every access is recorded, and "
        "a click on a finding shows the step where it happened."
        if editor.may_edit()
        else editor.EDITING_IS_OFF
    )
if device is None:
    frame.explain_no_device()
elif start in EXAMPLES:
    show_own(start, sidebar, device)
else:
    show_lesson(start, sidebar, device)
