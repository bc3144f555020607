"""Draws a lesson's controls and presets, and keeps them in the URL."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lessons._kit.controls import (
    LONGEST_TEXT,
    Choice,
    Control,
    Number,
    Section,
    Text,
    every_control,
)
from lessons._kit.lesson import STAGE, Settings, Stages

_HEADING_HEIGHT, _STRIP_HEIGHT = 134, 36
_IS_WHOLE = "the page is whole"
_LESSON = "the last lesson"


def forget_other_lessons(lesson: str, defaults: Settings) -> None:
    """Lessons share keys such as `dtype`, and Streamlit would carry their values over."""
    if st.session_state.get(_LESSON, lesson) != lesson:
        for key in vars(defaults):
            if key in st.session_state and key not in st.query_params:
                del st.session_state[key]
    st.session_state[_LESSON] = lesson


def controls(
    place: DeltaGenerator,
    defaults: Settings,
    sections: Sequence[Section],
    rerun_only: str = "",
    after_row: Callable[[Sequence[Control]], None] = lambda row: None,
) -> Settings:
    """A control may depend on those above it.

    Drawing them takes longer than a run, so a change can rerun just the fragment `rerun_only`.
    """
    st.session_state[_IS_WHOLE] = False
    settings = defaults

    def on_change() -> None:
        now = current(defaults, sections)
        look_the_same = all(c.applies(now) == c.applies(settings) for c in every_control(sections))
        if rerun_only and look_the_same and st.session_state[_IS_WHOLE]:
            st.rerun(rerun_only)

    for section in sections:
        with place.expander(f"**{section.title}**", expanded=section.is_open):
            for row in section.rows:
                for control, column in zip(row, st.columns(len(row), gap="xxsmall"), strict=True):
                    with column:
                        default = getattr(defaults, control.key)
                        value = _widget(control, default, settings, on_change)
                    settings = replace(settings, **{control.key: value})
                after_row(row)
    return settings


def allow_partial_reruns() -> None:
    """Call it last. A page that a click cut short must be drawn whole, or old parts stay."""
    st.session_state[_IS_WHOLE] = True


def current(defaults: Settings, sections: Sequence[Section]) -> Settings:
    """What the controls hold, without drawing them again."""
    keys = [control.key for control in every_control(sections)]
    return replace(defaults, **{key: st.session_state[key] for key in keys})


def with_stage(settings: Settings) -> Settings:
    """The strip is drawn after the run, so its choice is read here."""
    asked = st.session_state.get(STAGE, st.query_params.get(STAGE))
    return replace(settings, **{STAGE: asked}) if asked and hasattr(settings, STAGE) else settings


def height_above_the_player(stages: Stages | None = None) -> int:
    """Of the heading, the verdict and any strip, in pixels."""
    return _HEADING_HEIGHT + _STRIP_HEIGHT * bool(stages)


def stage_strip(stages: Stages) -> None:
    st.session_state[STAGE] = stages.shown
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="strip"):
        st.html(f"<span>{html.escape(stages.label)}</span>", width="content")
        st.segmented_control(
            stages.label,
            stages.names,
            default=stages.usual,
            required=True,
            key=STAGE,
            bind="query-params",
            label_visibility="collapsed",
        )
        st.html(f"<span>{html.escape(stages.detail)}</span>", width="content")


def heading(title: str, aim: str, presets: Mapping[str, Settings], current: Settings) -> None:
    with st.container(gap=None, key="heading"):
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall"):
            st.title(title, width="content")
            _preset_buttons(presets, current)
        st.caption(aim)


def _preset_buttons(presets: Mapping[str, Settings], current: Settings) -> None:
    """The one that equals the current settings is lit."""

    def apply() -> None:
        if name := st.session_state["preset"]:
            st.session_state.update(vars(presets[name]))
        st.rerun()  # the controls too, which lie outside the fragment

    def but_stage(settings: Settings) -> dict[str, Any]:
        return vars(settings) | {STAGE: None}

    equal = (name for name, each in presets.items() if but_stage(each) == but_stage(current))
    st.session_state["preset"] = next(equal, None)
    st.pills("Presets", list(presets), key="preset", on_change=apply, label_visibility="collapsed")


def _widget(control: Control, default: Any, so_far: object, on_change: Callable[[], None]) -> Any:
    shared: dict[str, Any] = {
        "key": control.key,
        "help": control.help or None,
        "disabled": not control.applies(so_far),
        "bind": "query-params",
        "on_change": on_change,
    }
    if isinstance(control, Number):
        kind = type(default)
        draw: Any = st.slider if control.is_slider else st.number_input
        step = control.step and kind(control.step)
        return draw(control.label, kind(control.low), kind(control.high), default, step, **shared)
    if isinstance(control, Text):
        return st.text_area(control.label, default, max_chars=LONGEST_TEXT, **shared)
    if isinstance(control, Choice):
        return st.selectbox(
            control.label, control.options, control.options.index(default), **shared
        )
    return st.toggle(control.label, default, **shared)
