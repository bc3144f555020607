"""The GEMM lesson."""

import streamlit as st

from kernelscope.ui import results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from lessons.catalog import PAGES
from lessons.gemm import prose
from lessons.gemm.lesson import LESSON

showing = open_lesson(LESSON, PAGES)
experiment = showing.experiment

st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("The launches")
st.markdown(prose.launches(experiment))
results.timed_on(showing.run)

st.header("The check")
st.markdown(prose.the_check(experiment))
results.device_and_numpy(showing.run)
close_lesson(LESSON, showing, prose.from_python(experiment), PAGES)
