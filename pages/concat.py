"""The concat lesson."""

from functools import partial

import streamlit as st

from kernelscope.ui import frame, results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from kernelscope.view.charts import line_chart
from kernelscope.view.figures import side_by_side
from lessons.catalog import PAGES
from lessons.concat import prose
from lessons.concat.experiment import SURVEYED_SIZES, block_shares
from lessons.concat.lesson import LESSON
from ops.lanes.concat import LANES

showing = open_lesson(LESSON, PAGES)
experiment, run = showing.experiment, showing.run
s = experiment.settings

st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("Each work-group")
st.markdown(prose.the_groups(experiment))

st.header("How much goes in blocks?")
st.markdown(prose.SHARES)
start = sum(s.sizes[: experiment.largest]) % LANES
with frame.errors_as_sentences():
    shares = results.remembered("shares", block_shares, start, s.dtype, s.portable, run.device)
titles = ("Elements in the input", "Percent of the input that is moved in blocks")
results.figure(
    partial(line_chart, SURVEYED_SIZES, {"in blocks": shares}, titles, here=max(s.sizes))
)

st.header("The check")
st.markdown("The output starts full of junk, so an element that no path wrote would show.")
rows = {"Device": run.output[..., 0, 0], "NumPy": run.reference[..., 0, 0]}
results.figure(lambda theme: side_by_side(rows, theme, run.wrong[..., 0, 0]))
close_lesson(LESSON, showing, prose.from_python(experiment), PAGES)
