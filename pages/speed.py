"""The speed lesson."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kernelscope.device.info import Device
from kernelscope.ui.lesson_page import lesson_page
from kernelscope.ui.text import literal
from lessons.catalog import PAGES
from lessons.speed.figures import Shown
from lessons.speed.lesson import LESSON
from lessons.speed.measure import measure
from lessons.speed.story import saved_reports, story
from lessons.speed.workloads import all_work


def chosen_reports(device: Device) -> Shown:
    reports = st.session_state.setdefault("speed reports", {})
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Measure this device", type="primary")
        with_h100 = st.toggle("Show saved H100 results", True, key="h100", bind="query-params")
    if is_asked:
        bar = st.progress(0.0)
        reports[device] = measure(
            all_work(device), device, lambda done, total, name: bar.progress(done / total, name)
        )
        bar.empty()
    shown = [("This device", reports[device])] if device in reports else []
    for _, report in shown:
        for each in report.results:
            if each.reason:
                st.error(literal(f"{each.name} was not timed. {each.reason}"))
    return [*shown, *saved_reports(device)] if with_h100 else shown


live_story = partial(story, reports=chosen_reports, kept=st.query_params.to_dict())
lesson_page(replace(LESSON, story=live_story), PAGES)
