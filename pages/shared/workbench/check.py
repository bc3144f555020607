"""A kernel's result beside its owner's NumPy, at the form's sizes and at awkward ones."""

import streamlit as st

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.markup import render
from kernelscope_engine.figures.drawing import as_png
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from kernelscope_engine.tracing.trace import Comparison, Trace
from pages.shared import frame, results
from pages.shared.attempts import caught
from pages.shared.text import literal
from pages.shared.workbench import belonging, outcome
from tools.workbench.awkward import Search, try_awkward_sizes
from tools.workbench.running import Plan
from tools.workbench.values import values_of
from tools.workbench.varying import sizes_text

_SEARCH = "the last search for awkward sizes"
_MOST_DRAWN = 6
_ROWS = (16, 8, 32, 64)  # the lengths that a flat buffer is folded to


def show(plan: Plan, trace: Trace, may_run: bool) -> None:
    st.header("The check")
    if not trace.comparisons:
        st.caption(
            "These values were not checked. Write NumPy for each output, such as `C = A @ B`, in "
            "the editor's **NumPy reference** tab, and press Run."
        )
    wrongs = iter(n for n, each in enumerate(trace.findings) if each.kind == "wrong_value")
    pictures = results.remembered("comparisons", _pictures, trace, frame.theme())
    for each in trace.comparisons:
        if not each.ok:
            number = next(wrongs)
            message = trace.findings[number].message
            st.html(render(__file__, "blame", message, number, each.store is not None))
        if each.name in pictures:
            st.image(pictures[each.name], width="stretch", output_format="PNG")
    _awkward_sizes(plan, may_run)


def _pictures(trace: Trace, theme: Theme) -> dict[str, bytes]:
    def drawn(each: Comparison) -> bytes:
        titles = f"{each.name}, from the device", "From NumPy"
        matrices = dict(zip(titles, map(_folded, (each.device, each.numpy)), strict=True))
        plain = {title.replace("$", r"\$"): matrix for title, matrix in matrices.items()}
        return as_png(lambda: side_by_side(plain, theme, _folded(each.wrong)))

    wrong_first = sorted(trace.comparisons, key=lambda each: each.ok)
    return {each.name: drawn(each) for each in wrong_first[:_MOST_DRAWN]}


def _folded(array: Array) -> Array:
    rows = (n for n in _ROWS if array.ndim == 1 and array.size > n and not array.size % n)
    return array.reshape(-1, next(rows, array.shape[-1]))


def _awkward_sizes(plan: Plan, may_run: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        is_asked = st.button("Try awkward sizes", disabled=not may_run) and may_run
        st.caption("Runs it at 1, at primes and one off its tile, from the smallest up.")
    place = st.empty()
    if is_asked:

        def advance(done: int, total: int, sizes: str) -> None:
            place.progress(done / total, literal(f"Trying {sizes}…"))

        found = caught(try_awkward_sizes, plan.setup, plan.device, advance)
        st.session_state[_SEARCH] = plan, found
    searched, search = st.session_state.get(_SEARCH, (None, None))
    failure = search.failure if isinstance(search, Search) else None
    is_at_the_failure = failure and failure.setup == plan.setup
    if searched != plan and not is_at_the_failure:
        return
    with place.container(key="awkward", gap="xsmall"):
        if not isinstance(search, Search):
            st.warning(literal(search))
            return
        outcome.badge(not search.failure, search.headline)
        st.text(" ".join(search.details))
        if not failure or is_at_the_failure:
            return
        if (failure.setup.files, failure.setup.defines) != (plan.setup.files, plan.setup.defines):
            st.caption("That size is a define: change it in the editor to see the failure.")
            return
        was, failing = values_of(plan.setup), values_of(failure.setup)
        changes = {key: text for key, text in failing.items() if text != was.get(key)}
        st.button(
            literal(f"Set the form to {sizes_text(failure.sizes)}"),
            on_click=belonging.put_in_the_address,
            args=(belonging.in_the_address() | changes,),
            type="primary",
        )
