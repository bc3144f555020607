"""The home page. `streamlit run app.py` starts Kernelscope."""

import streamlit as st

from kernelscope.ui import frame, results
from lessons import primer
from lessons.catalog import LESSONS, PAGES
from lessons.im2col.lesson import perform
from lessons.im2col.settings import Settings

frame.open_page("Kernelscope", PAGES)
device = frame.pick_device()

with st.container(gap=None, key="heading"):
    st.title("See what a GPU kernel really does")
    st.caption(
        "Kernelscope runs real neural-network kernels on your own device, checks them against "
        "NumPy, and plays back their loads and stores. This one has just run."
        if device
        else "Kernelscope runs real neural-network kernels and plays back their loads and stores."
    )

if device is None:
    frame.explain_no_device()
else:
    with frame.errors_as_sentences():
        showing = results.remembered("showcase", perform, Settings(), device)
        results.verdict(showing.run)
        results.player(showing.scene, "showcase", reserve=200, autoplay=True, with_facts=False)

st.header("New to kernels? Four words first")
for column, (term, in_cuda, meaning) in zip(st.columns(4, border=True), primer.TERMS, strict=True):
    column.markdown(f"**{term}**  \n:gray[CUDA: {in_cuda}]  \n{meaning}")
if device:
    st.markdown(primer.INTRODUCTION)
    with frame.errors_as_sentences():
        run, scene = results.remembered("primer", primer.perform, device)
    results.verdict(run)
    results.player(scene, "primer", tallest=500, autoplay=True)

st.header("Lessons")
for number, lesson in enumerate(LESSONS, start=1):
    with st.container(border=True, gap=None):
        st.page_link(lesson.script, label=f"**{number}. {lesson.label}**  →")
        st.caption(lesson.summary)
