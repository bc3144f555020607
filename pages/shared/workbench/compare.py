"""Compare and time: a kept version beside the last run. Only a click runs the kept one."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import streamlit as st

from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.trace import Trace
from pages.shared import editor, results
from pages.shared.text import literal
from pages.shared.workbench import kept
from tools.workbench import timing, versions
from tools.workbench.running import Plan, own_program, plan_of, run_plan
from tools.workbench.setup import Setup
from tools.workbench.setup_file import SUFFIX, as_file
from tools.workbench.varying import GROUP, free_sizes, tunable, usual_values
from tools.workbench.versions import Version

_KEPT, _LAST, _NOTHING = "Kept", "Last run", "nothing"
_TOO_SHORT = 20e-6  # seconds
_CHOSEN, _RAN, _TIMES = "kept version", "the kept version's run", "times"


@st.fragment
def compare_and_time(plan: Plan, trace: Trace, model: Profile) -> None:
    if not editor.may_edit():
        return
    last = Version(_LAST, replace(plan.setup, kernel=plan.kernel), trace)
    st.header("Compare and time")
    st.html(versions.STYLE)
    old = _choose(last)
    if old is None:
        st.caption(
            "Keep this version, change the kernel and press Run, to see the two side by side."
        )
    elif old == last.setup:
        st.caption(
            "This version is kept. Change the kernel and press Run, to see the two side by side."
        )
    else:
        shown = _kept_version(old, trace)
        st.html(results.remembered("versions", versions.comparison_as_html, shown, last, model))
        st.caption(
            "Costs are those of the recorded runs, by the model above. ▲ marks a line that takes "
            "well over the least that it could."
        )
    _time(
        plan,
        trace,
        {_KEPT: old, _LAST: last.setup} if old and old != last.setup else {_LAST: last.setup},
    )
    kept.keep_in_the_browser()


def _choose(last: Version) -> Setup | None:
    shelf, state = kept.shelf(), st.session_state
    names = sorted(shelf.versions, key=lambda name: -shelf.versions[name].time)
    is_kept = any(each.setup == last.setup for each in shelf.versions.values())
    is_full = len(names) >= kept.MOST_KEPT

    def keep() -> None:
        assert last.trace
        state[_CHOSEN] = shelf.keep(last.setup)
        state[_RAN] = last.trace.device, replace(last, title=_KEPT)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        why = "The text and the form of the last run stay in this browser."
        why += f" At most {kept.MOST_KEPT} are kept; forget one first." * is_full
        st.button("Keep this version", on_click=keep, disabled=is_kept or is_full, help=why)
        if not names:
            return None
        if state.get(_CHOSEN, "") not in [None, *names]:
            # Another kernel's version is offered, but not forced on this one.
            alike = (n for n in names if shelf.versions[n].setup.kernel == last.setup.kernel)
            state[_CHOSEN] = next(alike, None)
        labels = {name: shelf.versions[name].label for name in names}
        name = st.selectbox(
            "Compare with", names, None, labels.__getitem__, _CHOSEN,
            placeholder="Compare with a kept version", label_visibility="collapsed", width=320,
        )  # fmt: skip
        if name is None:
            return None
        setup = shelf.versions[name].setup
        about = "As a file that Open brings back into the editor."
        st.download_button(
            "Download", as_file(setup), f"kept{SUFFIX}", help=about, on_click="ignore"
        )
        st.button("Forget", on_click=shelf.forget, args=(name,))
    if shelf.is_refused:
        st.warning("This browser would not store it, so a reload loses it. Download it instead.")
    return setup


def _kept_version(setup: Setup, last: Trace) -> Version:
    version = Version(_KEPT, setup, why_not="it waits for your click")
    device, ran = st.session_state.get(_RAN, (None, version))
    if (device, ran.setup) == (last.device, setup):
        version = ran
    if version.trace:
        return version
    place = st.empty()
    if place.button("Run the kept version"):
        try:
            with st.spinner("Running the kept version…"):
                groups = None if last.is_whole else slice(len(last.groups))
                version = Version(_KEPT, setup, run_plan(plan_of(setup, last.device), groups))
            place.empty()
        except (InputError, DeviceError) as error:
            version = Version(_KEPT, setup, why_not=str(error))
        st.session_state[_RAN] = last.device, version
    return version


def _time(plan: Plan, trace: Trace, setups: dict[str, Setup]) -> None:
    usual, knobs = timing.usual_real_sizes(plan, trace), tunable(plan)
    # What was typed for one kernel's sizes does not outlive them.
    owner = " ".join([plan.kernel, *free_sizes(plan)])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sizes = st.text_input(
            "Time at these sizes", usual, key=f"real sizes of {owner}", width=260,
            placeholder="those of the form", disabled=not usual,
            help="Any of the form's sizes, such as N=1024.",
        )  # fmt: skip
        vary = st.selectbox(
            "Sweep over", [_NOTHING, *knobs], key=f"sweep of {owner}", width=170,
            format_func=lambda name: trace.say(name) if name == GROUP else name,
        )  # fmt: skip
        vary, values = "" if vary == _NOTHING else vary, ""
        if vary:
            tried = usual_values(plan, vary, trace.local_size)
            values = st.text_input("Values", tried, key=f"values of {owner} {vary}", width=260)
        is_asked = st.button("Time both" if len(setups) > 1 else "Time it")
    if not usual:
        st.caption(
            "This form has only fixed sizes. To time a larger one, write its shapes and launch "
            "with names, such as `rows x columns` and `ceil(n/16)*16`."
        )
    question = setups, plan.device, sizes, vary, values
    if is_asked:
        try:
            tries = timing.read_values(values) if vary else [""]
            st.session_state[_TIMES] = question, _measured(plan, setups, sizes, vary, tries)
        except InputError as error:
            st.error(literal(error))
    asked, rows = st.session_state.get(_TIMES, (None, {}))
    if asked != question:
        return
    if len(setups) > 1 and not vary and (sentence := versions.speed_up(*rows[""])):
        st.markdown(f"**{sentence}**")
    if any(each.is_sound and each.median < _TOO_SHORT for row in rows.values() for each in row):
        st.caption("A time this short is largely the cost of a launch. Try a larger size.")
    st.html(versions.times_as_html(list(setups), rows))
    programs = (own_program(each.files, "", each.language) for each in setups.values())
    st.caption(
        f"At {literal(sizes.strip() or 'the sizes of the form')}, unrecorded, on "
        f"{literal(plan.device)}. A bar is the median "
        "of repeated runs by the device's clock, so shorter is faster. Its whisker spans their "
        f"middle half. {timing.fine_print(programs)}"
        + " This is a CPU, and a GPU may rank them otherwise."
        * (plan.device.kind == "CPU")
    )


def _measured(
    plan: Plan, setups: dict[str, Setup], sizes: str, vary: str, values: Sequence[str]
) -> dict[str, list[timing.Timed]]:
    bar = st.empty()
    labels = {v: v if vary in ("", GROUP) else f"{vary} = {v}" for v in values}

    def progress(done: int, total: int, value: str) -> None:
        bar.progress(
            done / total, literal(f"Checking and timing {done + 1} of {total}. {labels[value]}")
        )

    rows = timing.time_setups(list(setups.values()), plan.device, sizes, vary, values, progress)
    with closing(rows):
        measured = dict(zip(labels.values(), rows, strict=True))
    bar.empty()
    return measured
