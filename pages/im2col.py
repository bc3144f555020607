"""The im2col lesson."""

from functools import partial

import streamlit as st

from kernelscope.ui import results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from lessons.catalog import PAGES
from lessons.im2col import figures, prose
from lessons.im2col.lesson import LESSON

showing = open_lesson(LESSON, PAGES)
experiment = showing.experiment

st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("Why this kernel?")
st.markdown(prose.why_this_kernel(experiment.problem))

st.header("The price: copies")
st.markdown(prose.the_price(experiment))
results.figure(partial(figures.copies_and_memory, experiment))

st.header("The check")
st.markdown(
    "NumPy builds the same matrix from views and transposes, with none of the kernel's index "
    "arithmetic. The device's buffer starts full of junk, so a cell that was missed would show."
)
results.device_and_numpy(showing.run, showing.scene.is_picture)
close_lesson(LESSON, showing, prose.from_python(experiment.problem), PAGES)
