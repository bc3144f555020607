"""Runs a lesson whose kernel a user has edited."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program
from kernelscope_engine.run.editing import Edit, editing
from kernelscope_engine.run.result import Run
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.scene.plain.scene import plain_scene
from kernelscope_engine.scene.remarks import remarks_of, with_findings
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.trace import Trace
from lessons._kit import Lesson, Showing


@dataclass(frozen=True)
class Edited:
    run: Run
    traces: Sequence[Trace]  # of each launch of the kernel, the most telling first
    scene: Scene | None  # the lesson's, if it can show what happened


def kernels_in(showing: Showing) -> dict[str, Program]:
    """By file, starting with the one that the picture opens on."""
    scene = showing.scene
    opening = scene.actions[scene.tracks[0].steps[scene.opening - 1].actions[-1]].file
    programs = [trace.program for trace in showing.run.traces]
    return {each.file: each for each in sorted(programs, key=lambda p: opening not in p.files)}


def as_shipped(showing: Showing, file: str) -> Edited:
    traces = (trace for trace in showing.run.traces if trace.program.file == file)
    return Edited(showing.run, _most_telling_first(traces), showing.scene)


def perform_edited(
    lesson: Lesson[Any], settings: Any, device: Device, file: str, files: Mapping[str, str]
) -> Edited:
    edit, scene = Edit(file, files), None
    try:
        with editing(edit):
            scene = lesson.perform(settings, device).scene
    except (InputError, DeviceError):
        raise
    except Exception:  # a lesson's picture expects its own kernel's variables and accesses
        if not edit.runs:
            raise
    traces = _most_telling_first(edit.traces)
    if scene and traces[0].findings:
        is_alone = not any(other.findings for other in traces[1:])
        scene = with_findings(scene, traces[0], traces[0].findings) if is_alone else None
    run = next((each for each in edit.runs if not each.ok), edit.runs[0])
    return Edited(run, traces, scene)


def plain_picture(
    traces: Sequence[Trace], model: Profile, part: int | None = None
) -> tuple[Scene, str]:
    """Of the first. A fault that only the others have is listed too."""
    scene, note = plain_scene(traces[0], model, part=part)
    others = {(f.kind, f.file, f.line): f for trace in traces[1:] for f in trace.findings}
    for shown in traces[0].findings:
        others.pop((shown.kind, shown.file, shown.line), None)
    return replace(scene, findings=[*scene.findings, *remarks_of([*others.values()], ())]), note


def _most_telling_first(traces: Iterable[Trace]) -> tuple[Trace, ...]:
    return tuple(sorted(traces, key=lambda trace: (not trace.findings, -len(trace.events))))
