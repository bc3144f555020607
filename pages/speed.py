"""The speed lesson."""

from collections.abc import Iterator
from dataclasses import replace

import streamlit as st

from kernelscope_engine.base.sharing import LONG_JOBS
from kernelscope_engine.device.info import Device
from lessons._course.catalog import PAGES
from lessons._kit.blocks import Block
from lessons._kit.controls import Toggle
from lessons._kit.lesson import Showing
from lessons.speed.figures import Shown
from lessons.speed.lesson import LESSON
from lessons.speed.rungs import Recording
from lessons.speed.story import saved_reports, story
from pages.shared.lesson_page import lesson_page
from pages.shared.link import kept_in_url
from pages.shared.text import literal
from tools import classroom
from tools.bench.measure import measure
from tools.bench.workloads import all_work

H100 = Toggle("h100", "Show saved H100 results")
IN_A_CLASS = "The class shares one measurement, and everyone's runs disturb it."


def chosen_reports(device: Device) -> Shown:
    reports, job = st.session_state.setdefault("speed reports", {}), ("measure", device)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Measure this device", type="primary")
        with_h100 = st.toggle(**kept_in_url(H100, True))
        if classroom.is_on():
            st.caption(IN_A_CLASS)
    if is_asked:
        bar = st.progress(0.0)
        reports[device] = LONG_JOBS.result(
            job,
            lambda report: measure(
                all_work(device), device, lambda n, of, name: report(n / of, name)
            ),
            bar.progress,
        )
        bar.empty()
    measured = (classroom.is_on() and LONG_JOBS.kept(job)) or reports.get(device)
    for each in measured.results if measured else []:
        if each.reason:
            st.error(literal(f"{each.name} was not timed. {each.reason}"))
    shown = [("This device", measured)] if measured else []
    return [*shown, *saved_reports(device)] if with_h100 else shown


def live_story(showing: Showing[Recording]) -> Iterator[Block]:
    kept = {key: text for key, text in st.query_params.items() if key in ("k", "h100", "device")}
    return story(showing, chosen_reports, kept)


lesson_page(replace(LESSON, story=live_story), PAGES, {H100: True})
