"""The conv3x3 lesson."""

from functools import partial

import streamlit as st

from kernelscope.ui import frame, results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from kernelscope.view.charts import bar_charts
from lessons.catalog import PAGES
from lessons.conv3x3 import prose
from lessons.conv3x3.experiment import loads_per_output
from lessons.conv3x3.explorer import USUAL_OFFSET, explore
from lessons.conv3x3.lesson import LESSON

showing = open_lesson(LESSON, PAGES)
experiment = showing.experiment


@st.fragment
def explorer() -> None:
    offset = st.slider(
        "Byte offset", 0, 16, USUAL_OFFSET, key="byte_offset", bind="query-params", width=420
    )
    with frame.errors_as_sentences():
        portable, device = experiment.settings.portable, showing.run.device
        run, scene = results.remembered("explorer", explore, offset, portable, device)
    results.verdict(run)
    results.player(scene, "explorer", tallest=450, with_facts=False)


st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("Slide the window yourself")
st.markdown(prose.EXPLORER)
explorer()

st.header("Loads per output")
st.markdown(prose.LOADS)
with frame.errors_as_sentences():
    results.figure(partial(bar_charts, results.remembered("loads", loads_per_output, experiment)))

st.header("The local-memory budget")
st.markdown(prose.the_budget(experiment))
results.figure(partial(bar_charts, prose.budget_bars(experiment)))

st.header("The check")
st.markdown("NumPy sums nine shifted copies of the input in float64, and rounds once to half.")
results.device_and_numpy(showing.run)
close_lesson(LESSON, showing, prose.from_python(experiment), PAGES)
