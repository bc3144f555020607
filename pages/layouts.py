"""The layouts lesson."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kernelscope.ui import frame, results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from kernelscope.view.charts import bar_charts
from lessons.catalog import PAGES
from lessons.layouts import prose
from lessons.layouts.experiment import compare
from lessons.layouts.lesson import LESSON

showing = open_lesson(LESSON, PAGES)
settings = showing.experiment.settings

st.header("What to notice")
st.markdown(prose.what_to_notice(settings))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("Why bother?")
with frame.errors_as_sentences():
    both = showing.experiment.comparison or results.remembered(
        "comparison", compare, replace(settings, stage=""), showing.run.device
    )
st.markdown(prose.why_bother(settings, both))
results.figure(partial(bar_charts, prose.costs(both)))

st.header("The check")
st.markdown("NumPy pads, reshapes and swaps axes, with none of the kernels' index arithmetic.")
results.device_and_numpy(showing.run)
close_lesson(LESSON, showing, prose.from_python(settings), PAGES)
