"""The binarization lesson."""

import streamlit as st

from kernelscope.ui import frame, results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from kernelscope.view.figures import side_by_side
from lessons.binarization import prose
from lessons.binarization.experiment import on_a_large_picture
from lessons.binarization.lesson import LESSON
from lessons.catalog import PAGES

showing = open_lesson(LESSON, PAGES)
experiment = showing.experiment

st.header("What to notice")
st.markdown(prose.what_to_notice(experiment))

st.header("Try this")
st.markdown(prose.TRY_THIS)

st.header("Before and after")
st.markdown(prose.PICTURE)
with frame.errors_as_sentences():
    before, run = results.remembered("picture", on_a_large_picture, experiment)
results.verdict(run)
results.figure(
    lambda theme: side_by_side({"Before": before, "After": run.output}, theme, picture=True)
)

st.header("The check")
st.markdown("NumPy compares the whole array at once, and chooses with `np.where`.")
results.device_and_numpy(showing.run, showing.scene.is_picture)
close_lesson(LESSON, showing, prose.from_python(experiment), PAGES)
