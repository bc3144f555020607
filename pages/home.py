"""The home page."""

from pathlib import Path

import streamlit as st

from pages.shared import frame, results
from tools.course import primer, route
from tools.course.catalog import LESSONS, NAMES

st.html(Path(__file__).with_suffix(".css"))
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
        first = LESSONS[NAMES[0]]
        showing = results.remembered("showcase", first.perform, first.defaults, device)
        results.verdict(showing.run)
        results.player(showing.scene, "showcase", reserve=200, autoplay=True, with_facts=False)

st.header("Where to start")
with st.container(horizontal=True, key="readers"):
    for index, reader in enumerate(route.READERS):
        with st.container(border=True, gap=None, key=f"reader-{index}"):
            st.markdown(f"**{reader.title}**  \n{reader.about}")
            for stop in reader.stops:
                frame.link_to(stop.name, f"{stop.hook} →")

st.header("New to kernels? The first words")
st.markdown(primer.BASICS)
with st.container(horizontal=True, key="words"):
    for term, in_cuda, meaning in primer.TERMS:
        st.container(border=True).markdown(f"**{term}** :gray[(CUDA: {in_cuda})]  \n{meaning}")
if device:
    st.markdown(primer.INTRODUCTION)
    with frame.errors_as_sentences():
        run, scene = results.remembered("primer", primer.perform, device)
    results.verdict(run)
    results.player(scene, "primer", tallest=500, autoplay=True)

st.header("The route")
for index, leg in enumerate(route.COURSE):
    st.markdown(f"**{leg.title}.** {leg.about}")
    with st.container(horizontal=True, key=f"leg-{index}"):
        for stop in leg.stops:
            with st.container(border=True, gap=None, key=f"stop-{stop.name}"):
                frame.link_to(stop.name, f"**{route.numbered(stop.name)}**")
                st.markdown(stop.hook)
