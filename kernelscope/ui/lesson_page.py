"""How every lesson begins and ends."""

import time
from collections.abc import Sequence

import streamlit as st

from kernelscope.errors import DeviceError, InputError
from kernelscope.ui import blocks, frame, results, widgets
from kernelscope.view.controls import PageLink, in_a_page_s_words
from kernelscope.view.lesson import Experiment, Lesson, Settings, Showing

_HEAD_START_SECONDS = 0.15
_HEADING_HEIGHT, _STRIP_HEIGHT = 134, 36  # pixels above the player


def lesson_page(lesson: Lesson[Settings, Experiment], pages: Sequence[PageLink]) -> None:
    showing = _open(lesson, pages)
    with frame.errors_as_sentences():
        blocks.show(lesson.story(showing))
    _close(lesson, showing, pages)


def _open(lesson: Lesson[Settings, Experiment], pages: Sequence[PageLink]) -> Showing[Experiment]:
    """Ends the page if nothing could run."""
    frame.open_page(lesson.name, pages)
    widgets.forget_other_lessons(lesson.name, lesson.defaults)
    sidebar = st.sidebar.container()
    # Redrawing the controls takes as long as the run, so after a change the picture goes first.
    changed = widgets.just_changed(lesson.defaults)
    settings = changed or widgets.controls(sidebar, lesson.defaults, lesson.sections)
    showing = _show(lesson, widgets.with_stage(settings))
    if changed:
        time.sleep(_HEAD_START_SECONDS)
        widgets.controls(sidebar, lesson.defaults, lesson.sections)
    if showing is None:
        st.stop()
    return showing


def _close(
    lesson: Lesson[Settings, Experiment],
    showing: Showing[Experiment],
    pages: Sequence[PageLink],
) -> None:
    results.numpy_code(lesson.references)
    st.expander("Run these settings from Python").code(lesson.python(showing.experiment))
    results.still_picture(showing.scene)
    following = [page.label for page in pages].index(lesson.name) + 1
    for page in pages[following : following + 1]:
        if page.summary:  # only lessons have one
            st.page_link(page.script, label=f"**Next: {page.label}**  →")


def _show(lesson: Lesson[Settings, Experiment], settings: Settings) -> Showing[Experiment] | None:
    device = frame.pick_device()
    widgets.heading(lesson.title, lesson.aim, lesson.presets, settings)
    try:
        if device is None:
            frame.explain_no_device()
            results.figure(lambda theme: lesson.numpy_alone(settings, theme))
            results.numpy_code(lesson.references)
            return None
        showing = results.remembered("lesson", lesson.perform, settings, device)
    except InputError as error:
        frame.explain(InputError(in_a_page_s_words(str(error), lesson.sections)))
        return None
    except DeviceError as error:
        frame.explain(error)
        return None
    results.verdict(showing.run, showing.note)
    if showing.stages:
        widgets.stage_strip(showing.stages)
    reserve = _HEADING_HEIGHT + _STRIP_HEIGHT * bool(showing.stages)
    results.player(showing.scene, reserve=reserve, in_url=True)
    st.caption(results.ORDER_IS_A_MODEL)
    return showing
