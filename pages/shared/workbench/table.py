"""Every buffer as the launch left it, to read or to download."""

import re
from functools import partial

import numpy as np
import streamlit as st
from numpy.lib.recfunctions import structured_to_unstructured

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.markup import render
from kernelscope_engine.base.words import labels, number, times
from kernelscope_engine.tracing.trace import Trace
from pages.shared.text import literal
from tools.workbench.arrays import as_npz

_MOST_ROWS, _MOST_COLUMNS, _FLAT_ROW = 64, 64, 16


def show(trace: Trace) -> None:
    if trace.buffers:
        st.header("Final values")
        _table(trace)


@st.fragment
def _table(trace: Trace) -> None:
    buffers = trace.buffers
    changed = [n for n in buffers if buffers[n].tobytes() != trace.before[n].tobytes()]
    with st.container(horizontal=True, vertical_alignment="bottom", key="final"):
        name = st.segmented_control(
            "Buffer",
            list(buffers),
            default=(changed or list(buffers))[0],
            required=True,
            format_func=literal,
            label_visibility="collapsed",
        )
        after, before = (_numbers(each[name]) for each in (buffers, trace.before))
        width = after.shape[-1] if after.ndim > 1 else min(after.size, _FLAT_ROW)
        rows = _window("From row", -(-after.size // width), _MOST_ROWS)
        columns = _window("From column", width, _MOST_COLUMNS)
        file = re.sub(r"\W+", "_", trace.kernel).strip("_") + ".npz"
        st.download_button("Download all (.npz)", partial(as_npz, trace), file, on_click="ignore")
    wrongs = (each.wrong for each in trace.comparisons if each.name == name)
    wrong = next((each for each in wrongs if each.size == after.size), None)

    def cell(at: int) -> tuple[str, str]:
        now, was = after.flat[at], before.flat[at]
        is_wrong = wrong is not None and wrong.flat[at]
        tone = "wrong" if is_wrong else "changed" if now.tobytes() != was.tobytes() else ""
        return number(now, 7) if now.dtype.kind == "f" else labels([now])[0], tone

    def label(row: int) -> str:
        place = np.unravel_index(row, after.shape[:-1]) if after.ndim > 1 else [row * width]
        return ",".join(map(str, place))

    cells = {
        label(row): [cell(at) for c in columns if (at := row * width + c) < after.size]
        for row in rows
    }
    heads = [f"{'+' * (after.ndim == 1 and after.size > width)}{column}" for column in columns]
    st.html(render(__file__, "table", name, heads, cells))
    kind = "structs, a field to a column" if buffers[name].dtype.names else buffers[name].dtype.name
    key = (
        "Shaded values were changed by the launch"
        if name in changed
        else "The launch left it as it was"
    )
    key += ", and red ones differ from NumPy" * (wrong is not None and bool(wrong.any()))
    st.caption(literal(f"{name}: {times(buffers[name].shape)} {kind}. {key}."))


def _numbers(array: Array) -> Array:
    return np.atleast_1d(structured_to_unstructured(array) if array.dtype.names else array)


def _window(label: str, length: int, most: int) -> range:
    first = 0
    if length > most:
        first = st.number_input(f"{label}, of {length:,}", 0, length - 1, step=most, width=190)
    return range(first, min(first + most, length))
