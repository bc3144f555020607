"""Findings and errors, as the rows that the player lists."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from kernelscope_engine.base.words import count
from kernelscope_engine.scene.model import Remark, Scene
from kernelscope_engine.scene.moments import Moment, moments_of
from kernelscope_engine.tracing.trace import Finding, FindingKind, Trace

NOTES: dict[FindingKind, str] = {
    "idle_loop": "Never ran",
    "unreached": "Not reached",
    "nothing_stored": "No result",
    "overlap": "Overlap",
    "absent_lane": "Absent lane",
    "unchecked": "Not checked",
}
LABELS: dict[FindingKind, str] = {
    "out_of_bounds": "Out of bounds",
    "race": "Race",
    "uninitialized": "Uninitialised",
    "barrier_divergence": "Divergent barrier",
    "misaligned": "Misaligned",
    "unwritten": "Never written",
    "division_by_zero": "Division by zero",
    "assertion": "Failed assert",
    "async_copy": "Async copy",
    "warp_mask": "Wrong mask",
    "wrong_value": "Wrong value",
    **NOTES,
}
_BUTS = {
    "absent_lane": "a shuffle read a lane that took no part",
    "idle_loop": "a loop never ran",
    "nothing_stored": "nothing was stored",
    "unreached": "some lines never ran",
    "overlap": "overlapping arrays ran as copies",
    "unchecked": "a result was not checked",
}
_MOST_ERRORS = 20
# Clang puts "error:" after the place, and PoCL before it.
_COMPLAINT = re.compile(
    r"(?m)^(?:error: )?(.+?):(\d+)(?::\d+)?(?: <.*?>)?: (?:(?:fatal )?error: )?(.*)"
)


def remarks_of(findings: Sequence[Finding], moments: Sequence[Moment]) -> list[Remark]:
    """Action i must show moment i. What never happened is shown at the end."""
    actions = {(each.item, each.order): index for index, each in enumerate(moments)}
    remarks = []
    for each in findings:
        steps = [actions[step] for step in each.steps if step in actions]
        if each.kind in ("unwritten", "wrong_value") and moments and not each.steps:
            steps = [len(moments) - 1]
        place = each.file, each.line
        remarks.append(Remark(LABELS[each.kind], each.message, *place, steps, each.kind in NOTES))
    return remarks


def headline(trace: Trace) -> str:
    """An all-clear is kept for a launch that tried all of its kernel."""
    if trace.findings:
        return count(len(trace.findings), "finding")
    kinds = {note.kind for note in trace.notes}
    return ("Matches NumPy, with no findings" if trace.comparisons else "No findings") + next(
        (f", but {why}" for kind, why in _BUTS.items() if kind in kinds), ""
    )


def with_findings(scene: Scene, trace: Trace, findings: Sequence[Finding]) -> Scene | None:
    """A lesson's scene, opened on the first finding; None if it lacks the step of any."""
    moments = moments_of(trace)
    if [(a.file, a.line) for a in scene.actions] != [(m.site.file, m.site.line) for m in moments]:
        return None
    remarks = remarks_of(findings, moments)
    if not all(remark.actions for remark in remarks):
        return None
    steps = enumerate(scene.tracks[0].steps, start=1)
    opening = next((n for n, step in steps if remarks[0].actions[0] in step.actions), scene.opening)
    return replace(scene, findings=remarks, opening=opening)


def remarks_of_error(error: InputError | DeviceError, files: Container[str]) -> list[Remark]:
    """One for each line that the compiler refused, or else the error's own sentence."""
    if isinstance(error, BuildError):
        found = [m for m in _COMPLAINT.finditer(error.log) if "error: " in m[0] and m[1] in files]
        remarks = [
            Remark("Compiler error", f"{m[1]} line {m[2]}: {m[3]}", m[1], int(m[2])) for m in found
        ]
        if remarks:
            return list(dict.fromkeys(remarks))[:_MOST_ERRORS]
    label = "Cannot run" if isinstance(error, InputError | BuildError) else "Stopped"
    places = re.findall(r"(\S+) line (\d+)", str(error))
    file, line = next((place for place in places if place[0] in files), ("", 0))
    return [Remark(label, str(error), file, int(line))]
