"""The precision lesson."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kernelscope.ui import frame, results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from kernelscope.view.charts import line_chart
from lessons.catalog import PAGES
from lessons.precision import prose
from lessons.precision.experiment import LENGTHS, errors, errors_by_length, sums_of_ones
from lessons.precision.lesson import LESSON

showing = open_lesson(LESSON, PAGES)
experiment, device = showing.experiment, showing.run.device
product = replace(experiment.settings, stage="", row=0, column=0)

st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

with frame.errors_as_sentences():
    st.header("Six formats")
    st.markdown(prose.formats_table(product, results.remembered("errors", errors, product, device)))

    st.header("Error against K")
    st.markdown(prose.BY_LENGTH)
    curves = results.remembered("curves", errors_by_length, replace(product, k=1), device)
    titles = ("K, the terms in each sum", "Mean distance from float64")
    results.figure(partial(line_chart, LENGTHS, curves, titles, logarithmic=True, here=product.k))

    st.header("4,096 ones")
    st.markdown(prose.the_ones(results.remembered("ones", sums_of_ones, device)))

st.header("The check")
st.markdown(
    "NumPy starts from the same stored operands. Integer formats must match it bit for bit, and "
    "floats within a bound that follows from the accumulator and K. These are the stored values."
)
results.device_and_numpy(showing.run)
close_lesson(LESSON, showing, prose.from_python(experiment), PAGES)
