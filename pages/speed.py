"""The speed lesson."""

from functools import partial

import streamlit as st

from kernelscope.ui import frame, results
from kernelscope.ui.lesson_page import close_lesson, open_lesson
from kernelscope.ui.text import literal
from lessons.catalog import PAGES
from lessons.speed import figures, prose
from lessons.speed.lesson import LESSON
from lessons.speed.measure import measure
from lessons.speed.report import saved_h100
from lessons.speed.rungs import RUNGS, count_all
from lessons.speed.workloads import all_work

showing = open_lesson(LESSON, PAGES)
device = showing.run.device

st.header("What each idea changed")
with frame.errors_as_sentences():
    counts = results.remembered("rungs", count_all, len(showing.experiment.b), device)
st.markdown(prose.the_rungs(counts, st.query_params.to_dict()))

st.header("Time them")
st.markdown(prose.METHOD)
reports = st.session_state.setdefault("speed reports", {})
with st.container(horizontal=True, vertical_alignment="center"):
    is_asked = st.button("Measure this device", type="primary")
    with_h100 = st.toggle("Show saved H100 results", True, key="h100", bind="query-params")
if is_asked:
    bar = st.progress(0.0)
    with frame.errors_as_sentences():
        reports[device] = measure(
            all_work(device), device, lambda done, total, name: bar.progress(done / total, name)
        )
    bar.empty()

shown = [("This device", reports[device])] if device in reports else []
shown += [("Saved H100", saved_h100())] if with_h100 else []
for label, report in shown:
    st.caption(literal(f"{label}: {report.device}, beside NumPy on that computer's processor."))
    for each in report.results:
        if each.reason:
            st.error(literal(f"{each.name} was not timed. {each.reason}"))

if shown:
    for family, (title, about) in prose.FAMILIES.items():
        st.header(title)
        st.markdown(" ".join([about, *(prose.summary(*each, family) for each in shown)]))
        results.figure(partial(figures.against_numpy, shown, family))

    st.header("The roofline")
    st.markdown(prose.ROOFLINE)
    reuse = {RUNGS[name].variant: next(iter(its.values())) for name, its in counts.items()}
    results.figure(partial(figures.roofline, shown, reuse))

    st.header("Build, transfer and kernel time")
    st.markdown("A build is paid once, and is next to nothing if the kernel was already loaded.")
    for label, report in shown:
        st.expander(label, expanded=label == shown[0][0]).markdown(prose.table(report))
close_lesson(LESSON, showing, prose.from_python(showing.experiment), PAGES)
