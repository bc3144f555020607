"""A lesson's page. A change to a control redraws the main part alone, and not the sidebar."""

import html
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.device.info import Device
from lessons._kit.address import stage_complaint, to_parameters
from lessons._kit.controls import Control, PageLink, in_a_page_s_words
from lessons._kit.lesson import STAGE, Lesson, Showing
from pages.shared import blocks, exports, frame, link, reach, results, widgets
from pages.shared.own_data import parameters_for_data, with_own_data
from pages.shared.performing import performed
from tools import classroom
from tools.export.from_lesson import material_of

_HEAD_START_SECONDS = 0.15
_FIRST_BLOCKS = 4  # two headings with their prose
_MAIN, _TOLD, _LINKED_STAGE = "main", "the run whose story is told", "the link's stage"


@dataclass(frozen=True)
class _Page:
    lesson: Lesson[Any, Any]
    pages: Sequence[PageLink]
    data_place: DeltaGenerator
    device: Device | None

    @property
    def position(self) -> int:
        return [page.label for page in self.pages].index(self.lesson.name)

    @property
    def name(self) -> str:
        return Path(self.pages[self.position].script).stem


def lesson_page(
    lesson: Lesson[Any, Any],
    pages: Sequence[PageLink],
    in_story: Mapping[Control, object] | None = None,
) -> None:
    """`in_story` has the controls that the story draws, with their defaults."""
    link.check(lesson, in_story)
    frame.open_page(lesson.name, pages)
    widgets.forget_other_lessons(lesson.name, lesson.defaults)
    if STAGE not in st.session_state:
        st.session_state[_LINKED_STAGE] = st.query_params.get(STAGE, "")
    data_places = [st.sidebar]

    def make_room_for_data(row: Sequence[Control]) -> None:
        if any(control.key == "data" for control in row):
            data_places.append(st.container(key="own-data"))

    widgets.controls(st.sidebar, lesson.defaults, lesson.sections, _MAIN, make_room_for_data)
    device = frame.pick_device(with_notice=False)
    _main(_Page(lesson, pages, data_places[-1], device))
    widgets.allow_partial_reruns()


@st.fragment(key=_MAIN)
def _main(page: _Page) -> None:
    lesson = page.lesson
    settings = widgets.with_stage(widgets.current(lesson.defaults, lesson.sections))
    widgets.heading(lesson.title, lesson.aim, lesson.presets, settings)
    messages = st.container(key="messages")
    try:
        settings = with_own_data(page.data_place, page.name, settings)
        if page.device is None:
            with messages:
                link.notice()
                frame.explain_no_device()
            results.figure(lambda theme: lesson.numpy_alone(settings, theme))
            results.numpy_code(lesson.references)
            return
        showing = performed(lesson, settings, page.device)
    except (InputError, DeviceError) as error:
        if isinstance(error, InputError):
            error = InputError(in_a_page_s_words(str(error), lesson.sections))
        with messages:
            link.notice()
            frame.explain(error)
        return
    if showing.stages:
        linked = st.session_state.pop(_LINKED_STAGE, "")
        link.complain(stage_complaint(linked, showing.stages.names))
    link.notice(messages)
    _picture(page, settings, showing)
    time.sleep(_HEAD_START_SECONDS)  # or the browser would lay out the text before it paints
    _story(lesson, showing)
    _ending(page, settings, showing)


def _picture(page: _Page, settings: Any, showing: Showing[Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="verdict"):
        results.verdict(showing.run, showing.note)
        # Not st.page_link, which drops every parameter that has a control on this page.
        address = html.escape(_workbench_address(page, settings, showing))
        st.html(f'<a href="{address}">Edit this kernel →</a>', width="content")
    if showing.stages:
        widgets.stage_strip(showing.stages)
    reserve = widgets.height_above_the_player(showing.stages)
    results.player(showing.scene, reserve=reserve, in_url=True)
    st.caption(results.ORDER_IS_A_MODEL)


def _workbench_address(page: _Page, settings: Any, showing: Showing[Any]) -> str:
    """With no default in it: Streamlit would take that out in a step that traps the Back button."""
    if stages := showing.stages:
        settings = replace(settings, stage="" if stages.shown == stages.usual else stages.shown)
    parameters = {"lesson": page.name, **to_parameters(page.lesson, settings)}
    parameters |= parameters_for_data(settings)
    if "device" in st.query_params:
        parameters["device"] = st.query_params["device"]
    return f"workbench?{urlencode(parameters)}"


@st.fragment
def _story(lesson: Lesson[Any, Any], showing: Showing[Any]) -> None:
    """It costs several times what the player does, so in a class it waits for a reader."""
    story = iter(lesson.story(showing))
    try:
        if classroom.is_on():
            blocks.show(islice(story, _FIRST_BLOCKS))
            if not reach.is_reached() and st.session_state.get(_TOLD) is not showing:
                st.session_state.pop(_TOLD, None)
                st.container(key="untold").caption("Loading the rest…")
                return
            st.session_state[_TOLD] = showing
        blocks.show(story)
    except (InputError, DeviceError) as error:
        frame.explain(error, "Load the rest again")


def _ending(page: _Page, settings: Any, showing: Showing[Any]) -> None:
    results.numpy_code(page.lesson.references)
    st.expander("Run these settings from Python").code(
        page.lesson.call(showing.experiment).program()
    )
    exports.offer(material_of(page.name, page.lesson, settings, showing))
    for following in page.pages[page.position + 1 : page.position + 2]:
        if following.summary:  # only lessons have one
            st.page_link(following.script, label=f"**Next: {following.label}**  →")
