"""The im2col lesson."""

import inspect
from functools import partial

import streamlit as st

from kernelscope.ui import frame, results, widgets
from lessons.catalog import PAGES
from lessons.im2col import figures, prose
from lessons.im2col.experiment import pose
from lessons.im2col.scene import perform
from lessons.im2col.settings import PRESETS, SECTIONS, Settings
from lessons.recorded_range import recorded_note
from ops.unfold.reference import im2col_reference

frame.open_page("im2col", PAGES)
settings = widgets.sidebar_controls(Settings(), SECTIONS)
device = frame.pick_device()
widgets.heading(prose.TITLE, prose.AIM, PRESETS, settings)

with frame.errors_as_sentences():
    if device is None:
        frame.explain_no_device()
        results.figure(partial(figures.numpy_alone, pose(settings)))
        st.code(inspect.getsource(im2col_reference))
        st.stop()
    experiment, scene = results.remembered("lesson", perform, settings, device)

results.verdict(experiment.run, note=recorded_note(experiment.trace, experiment.group_count))
results.player(scene)
st.caption(prose.ORDER_IS_A_MODEL)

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
results.figure(partial(figures.device_and_numpy, experiment))
st.expander("The NumPy code").code(inspect.getsource(im2col_reference))
st.expander("Run these settings from Python").code(prose.python_call(experiment.problem))
results.still_picture(scene)
