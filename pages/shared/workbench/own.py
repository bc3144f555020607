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
from pages.shared.attempts import Failure, attempted, caught, last_attempt
from pages.shared.workbench import check, form, outcome, reading, sharing, table
from pages.shared.workbench.compare import compare_and_time
from pages.shared.workbench.start import Start
from tools.workbench.running import Plan, check_plan, record_plan
from tools.workbench.values import with_values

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
    heard, notices, top = editor.heard(start.key), st.container(key="messages"), st.container()
    sharing.open_if_asked(heard, start)
    draft, language = heard.draft, reading.language(start)
    text = start.with_draft(draft, language)
    attempt = last_attempt(start.key)
    # Until the editor has spoken, nobody knows which text it holds.
    is_known = bool(heard.editor) or not editor.may_edit()
    is_waiting = not is_known or draft.is_waiting or not (start.is_ours or draft.run)
    is_unread = is_waiting and not start.is_ours and not attempt
    if is_known:
        with sidebar:
            if is_unread:
                setup = with_values(text, start.values)
                form.list_unread(start.values)
            else:
                setup, plan = reading.planned(start, heard, text, device, notices)
                reading.choose_language(start)
        sharing.save_if_asked(heard, setup)
    link.notice(notices)
    if not is_waiting:
        with top:
            attempt = attempted(draft, _run, plan, error_in=lambda ran: ran.unchecked)

    ran, scene, problems = attempt and attempt.result, None, []
    with top:
        if is_unread:
            editor.say_not_run(_SOMEONES + _WHAT_RUN_DOES * editor.may_edit())
        elif is_waiting or not attempt:
            editor.say_not_run() if is_known else editor.say_not_run("")
        if attempt and isinstance(ran, _Ran):
            part = outcome.chosen_part(ran.trace)
            scene = results.remembered("plain scene", _picture, ran, outcome.model(), part)
        elif isinstance(ran, Failure):
            problems = remarks_of_error(ran, [*text.files, REFERENCE])
        if attempt and not is_waiting:
            with outcome.verdict_row(attempt.draft):
                if isinstance(ran, _Ran):
                    _verdict(ran, has_idle_reference=text.reference != setup.reference)
                    outcome.choose_part(ran.trace)
                elif isinstance(ran, Failure):
                    outcome.failure_badge(ran)
    editor.show(
        start.key,
        start.originals,
        attempt.draft if attempt else None,
        scene,
        problems,
        reserve=widgets.height_above_the_player(),
        defines=start.setup.defines,
        language=language,
    )
    if not attempt:
        return
    with editor.about(attempt.draft, "below"):
        if isinstance(ran, _Ran) and scene:
            table.show(ran.trace)
            check.show(ran.plan, ran.trace, may_run=editor.may_edit() and not is_waiting)
            outcome.show_costs(ran.trace)
            compare_and_time(ran.plan, ran.trace, outcome.model())
            outcome.offer_exports(ran.trace, scene)
        elif isinstance(ran, Failure):
            outcome.driver_log(ran)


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


def _verdict(ran: _Ran, has_idle_reference: bool) -> None:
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
    idle = "the reference is another kernel's, and was not used" * has_idle_reference
    outcome.badge(is_good, words, [trace.kernel, launch, f"on {trace.device}", idle])
