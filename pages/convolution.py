"""The convolution lesson."""

import streamlit as st

from kernelscope.ui import results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from lessons.catalog import PAGES
from lessons.convolution import prose
from lessons.convolution.lesson import LESSON

showing = open_lesson(LESSON, PAGES)
experiment = showing.experiment

st.header("The stages")
st.markdown(prose.the_stages(experiment))
results.timed_on(showing.run)

st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("The check")
st.markdown(
    "NumPy filters the same picture in float64. Each pixel must lie within its error bound."
)
results.device_and_numpy(showing.run, is_picture=True)
close_lesson(LESSON, showing, prose.from_python(experiment), PAGES)
