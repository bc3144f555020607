"""The conv3x3 lesson."""

from dataclasses import replace
from functools import partial

import streamlit as st

from lessons._course.catalog import PAGES
from lessons._kit.blocks import Block
from lessons._kit.controls import Number
from lessons._kit.lesson import Showing
from lessons.conv3x3.experiment import Experiment
from lessons.conv3x3.explorer import USUAL_OFFSET
from lessons.conv3x3.lesson import LESSON
from lessons.conv3x3.story import story, window_at
from pages.shared.lesson_page import lesson_page
from pages.shared.link import kept_in_url

OFFSET = Number("byte_offset", "Byte offset", 0, 16)


def with_slider(showing: Showing[Experiment]) -> list[Block]:
    offset = st.slider(max_value=int(OFFSET.high), width=420, **kept_in_url(OFFSET, USUAL_OFFSET))
    return window_at(showing, offset)


lesson = replace(LESSON, story=partial(story, explorer=with_slider))
lesson_page(lesson, PAGES, {OFFSET: USUAL_OFFSET})
