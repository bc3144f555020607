"""The workbench for a kernel that stands alone."""

from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kernelscope_engine.base.words import times
from kernelscope_engine.device.info import Device
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.scene.plain.scene import plain_scene
from kernelscope_engine.scene.remarks import headline, remarks_of_error
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.reference.script import FILE as REFERENCE
from kernelscope_engine.tracing.trace import Trace
from pages.shared import editor, link, results, widgets
from pages.shared.attempts import Failure, attempted, caught, is_loss, last_attempt
from pages.shared.workbench import belonging, check, form, outcome, reading, sharing, table
from pages.shared.workbench.compare import compare_and_time
from pages.shared.workbench.start import Start
from tools.workbench.running import Plan, check_plan, record_plan
from tools.workbench.setup import Setup
from tools.workbench.values import RELEASE, with_values

_SOMEONES = "This is someone else's code, from a link."
_WHAT_RUN_DOES = (
    " Run executes its kernel and its Python with your rights, so read every tab first."
)


@dataclass(frozen=True, eq=False)
class _Ran:
    plan: Plan
    trace: Trace
    unchecked: Failure | None  # why the reference gave no verdict


def show_own(start: Start, sidebar: DeltaGenerator, device: Device) -> None:
    notices, top = st.container(key="messages"), st.container(key="top")
    heard, attempt = editor.heard(start.key), last_attempt(start.key)
    sharing.open_if_asked(heard, start)
    text = start.with_draft(heard.draft, reading.language(start))
    is_waiting = heard.draft.is_waiting or not (start.is_ours or heard.draft.run)

    if editor.may_edit() and not heard.editor:  # nobody knows yet which text the editor holds
        is_waiting, advice = True, ""
    elif is_waiting and not start.is_ours and not attempt:
        advice = _SOMEONES + _WHAT_RUN_DOES * editor.may_edit()
        values = {**start.values, **belonging.in_the_address()}
        with sidebar:
            form.list_unread(values)
        sharing.save_if_asked(heard, with_values(text, values))
    else:
        advice = editor.PRESS_RUN
        with sidebar:
            setup, plan = reading.planned(start, heard, text, device, notices)
            reading.choose_language(start)
        sharing.save_if_asked(heard, setup)
        if not is_waiting:
            with top:
                attempt = attempted(heard.draft, _run, plan, error_in=lambda ran: ran.unchecked)
    link.notice(notices)

    ran, scene, problems = attempt.result if attempt else None, None, []
    with top:
        if isinstance(ran, _Ran):
            part = outcome.chosen_part(ran.trace)
            scene = results.remembered("plain scene", _picture, ran, outcome.model(), part)
        elif ran:
            problems = remarks_of_error(ran, text.files)
        if is_waiting or not attempt:
            editor.say_not_run(advice)
        else:
            with outcome.verdict_row(attempt.draft):
                _verdict(attempt.result, text, start)
    editor.show(
        start.key,
        start.originals,
        attempt.draft if attempt else None,
        scene,
        problems,
        reserve=widgets.height_above_the_player(),
        defines=start.setup.defines,
        language=text.language,
    )
    if attempt:
        with editor.about(attempt.draft, "below"):
            _below_the_player(attempt.result, scene, may_run=editor.may_edit() and not is_waiting)


def _below_the_player(ran: _Ran | Failure, scene: Scene | None, may_run: bool) -> None:
    if not isinstance(ran, _Ran):
        outcome.driver_log(ran)
        return
    assert scene
    table.show(ran.trace)
    check.show(ran.plan, ran.trace, may_run)
    outcome.show_costs(ran.trace)
    compare_and_time(ran.plan, ran.trace, outcome.model())
    outcome.offer_exports(ran.trace, scene)


def _run(plan: Plan | Failure) -> _Ran:
    if not isinstance(plan, Plan):
        raise plan
    trace = record_plan(plan)
    checked = caught(check_plan, plan, trace)
    return _Ran(plan, checked, None) if isinstance(checked, Trace) else _Ran(plan, trace, checked)


def _picture(ran: _Ran, model: Profile, part: int | None) -> Scene:
    scene, _ = plain_scene(ran.trace, model, part=part)
    faults = remarks_of_error(ran.unchecked, [REFERENCE]) if ran.unchecked else []
    unchecked = [each._replace(label="Not checked") for each in faults]
    return replace(scene, findings=[*scene.findings, *unchecked])


def _doubt(ran: _Ran, text: Setup, start: Start) -> str:
    """What, besides the kernel, the verdict may come from."""
    if is_loss(ran.unchecked):
        return outcome.NOT_AGAIN
    is_guessed = not belonging.in_the_address() and not start.is_for(ran.plan.kernel)
    findings = ran.trace.findings
    may_matter = any(f.kind != "race" or f.buffer in ran.trace.buffers for f in findings)
    if is_guessed and may_matter:
        return "the sizes in the sidebar are guesses"
    if text.reference == ran.plan.setup.reference:
        return ""
    is_released = RELEASE in belonging.in_the_address()
    why = "newer than this link" if is_released else "another kernel's"
    return f"the reference is {why}, and was not used"


def _verdict(ran: _Ran | Failure, text: Setup, start: Start) -> None:
    if not isinstance(ran, _Ran):
        outcome.failure_badge(ran)
        return
    trace, words = ran.trace, headline(ran.trace)
    is_good = None if (trace.notes or ran.unchecked) and not trace.findings else not trace.findings
    if ran.unchecked:
        words = f"{words.partition(',')[0]}, and the reference failed"
    elif trace.findings and trace.comparisons:
        is_right = all(each.ok for each in trace.comparisons)
        words = f"{words}, though it matches NumPy" if is_right else f"Differs from NumPy: {words}"
    launch = f"{times(trace.global_size)} work-items in groups of {times(trace.local_size)}"
    if trace.program.language == "cuda":
        launch = f"grid {times(trace.launch.group_grid)}, block {times(trace.local_size)}"
    outcome.badge(
        is_good, words, [trace.kernel, launch, f"on {trace.device}", _doubt(ran, text, start)]
    )
    outcome.choose_part(trace)
