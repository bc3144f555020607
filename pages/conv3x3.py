"""The conv3x3 lesson."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kernelscope.ui.lesson_page import lesson_page
from kernelscope.view.blocks import Block
from kernelscope.view.lesson import Showing
from lessons.catalog import PAGES
from lessons.conv3x3.experiment import Experiment
from lessons.conv3x3.explorer import USUAL_OFFSET
from lessons.conv3x3.lesson import LESSON
from lessons.conv3x3.story import story, window_at


def with_slider(showing: Showing[Experiment]) -> list[Block]:
    offset = st.slider(
        "Byte offset", 0, 16, USUAL_OFFSET, key="byte_offset", bind="query-params", width=420
    )
    return window_at(showing, offset)


lesson_page(replace(LESSON, story=partial(story, explorer=with_slider)), PAGES)
