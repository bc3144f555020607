"""Runs an attempt on fresh data, and says why it fails."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.base.limits import EDIT_DEADLINE
from kernelscope_engine.base.words import count, number
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program
from kernelscope_engine.run.editing import Edit, editing
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.findings.sentences import and_others
from kernelscope_engine.tracing.record.recording import record_program
from kernelscope_engine.tracing.trace import Trace
from tools.exercises.exercise import BrokenExerciseError, Exercise
from tools.exercises.trial import Trial, blaming, trials_of
from tools.exercises.version1 import Version1Edit

MACHINE = Profile(width=16, segment_bytes=64)


class Flaw(NamedTuple):
    kind: str  # "output", a finding's kind, "cost" or "check"
    sentence: str


class Compared(NamedTuple):
    name: str
    got: Array
    wanted: Array
    wrong: Array


@dataclass(frozen=True)
class Outcome:
    name: str
    outputs: Sequence[Compared]
    trace: Trace  # of the launch that shows it best
    flaws: tuple[Flaw, ...]
    cost: str  # what was measured, if the trial has a limit

    @property
    def size(self) -> int:
        return sum(output.got.size for output in self.outputs)


@dataclass(frozen=True)
class Grade:
    outcomes: tuple[Outcome, ...]
    error: InputError | DeviceError | None = None  # it ended the grading
    stopped_at: str = ""  # in this trial

    @property
    def failures(self) -> list[Outcome]:
        return [each for each in self.outcomes if each.flaws]

    @property
    def passed(self) -> bool:
        return self.error is None and not self.failures

    @property
    def shown(self) -> Outcome | None:
        """The smallest failure, or else the first trial."""
        if self.failures:
            return min(self.failures, key=lambda each: each.size)
        return next(iter(self.outcomes), None)


def grade(
    exercise: Exercise, files: Mapping[str, str], device: Device, seed: int | None = None
) -> Grade:
    outcomes: list[Outcome] = []
    for trial in trials_of(exercise, np.random.default_rng(seed)):
        edit = (Version1Edit if exercise.version == 1 else Edit)(exercise.kernel_file, files)
        try:
            run = _operate if trial.operation else _launch
            outputs = run(exercise, trial, edit, device)
        except BrokenExerciseError:
            raise
        except (InputError, DeviceError) as error:
            return Grade(tuple(outcomes), error, trial.name)
        outcomes.append(_judged(exercise, trial, edit.traces, outputs))
    return Grade(tuple(outcomes))


def _operate(exercise: Exercise, trial: Trial, edit: Edit, device: Device) -> list[Compared]:
    assert trial.operation
    with blaming(exercise, InputError, DeviceError), editing(edit):
        # Every group of the edited launches is recorded, or a race could hide.
        run = trial.operation(device=device, trace=True)
        compared = Compared("output", run.output, run.reference, run.wrong)
    if not edit.traces:
        cause = f"trial {trial.name!r} never launches {edit.kernel_file}; choose that variant"
        raise BrokenExerciseError(exercise.trials_path, cause)
    return [compared]


def _launch(exercise: Exercise, trial: Trial, edit: Edit, device: Device) -> list[Compared]:
    program = edit.applied_to(Program("", edit.kernel_file, trial.defines))
    kernel = trial.kernel or re.sub(r"\.c[lu]$", "", edit.kernel_file)
    sizes = trial.global_size, trial.local_size
    trace = record_program(
        program, kernel, *sizes, trial.args, list(trial.expect), None, device, EDIT_DEADLINE
    )
    edit.traces.append(trace)
    outputs = []
    for name, wanted in trial.expect.items():
        got = trace.buffers[name].reshape(wanted.shape)
        if got.dtype.kind == "f":
            wanted = wanted.astype(got.dtype)
        is_near = np.isclose(got, wanted, rtol=0, atol=trial.tolerance, equal_nan=True)
        is_right = is_near if trial.tolerance or got.dtype.kind == "f" else got == wanted
        outputs.append(Compared(name, got, wanted, ~is_right))
    return outputs


def _judged(
    exercise: Exercise, trial: Trial, traces: Sequence[Trace], outputs: Sequence[Compared]
) -> Outcome:
    flaws = [flaw for output in outputs for flaw in _wrong_cells(output)]
    blamed = []
    for trace in traces:
        own = [Flaw(finding.kind, finding.message) for finding in trace.findings]
        if trial.check and not flaws and not own:
            with blaming(exercise):
                own += [Flaw("check", str(said)) for said in [trial.check(trace)] if said]
        flaws += own
        blamed += [trace] if own else []
    cost = ""
    if trial.most_segments:
        cost, excess = _cost(traces, trial.most_segments)
        flaws += [Flaw("cost", excess)] if excess else []
    return Outcome(trial.name, outputs, blamed[0] if blamed else traces[-1], tuple(flaws), cost)


def _wrong_cells(output: Compared) -> Iterator[Flaw]:
    if total := np.count_nonzero(output.wrong):
        index = tuple(int(i) for i in np.argwhere(output.wrong)[0])
        got, wanted = _told_apart(output.got[index], output.wanted[index])
        others = and_others(int(total), "cells")
        yield Flaw(
            "output", f"{output.name}{list(index)} is {got}, but NumPy has {wanted}{others}."
        )


def _told_apart(got: float, wanted: float) -> tuple[str, str]:
    pairs = [(number(got, digits), number(wanted, digits)) for digits in (4, 9, 17)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[-1])


def _cost(traces: Sequence[Trace], limit: int) -> tuple[str, str]:
    """What was measured, and a sentence if it is too much."""
    costs = [c for trace in traces for c in trace.costs(MACHINE) if c.space != "local"]
    total = sum(each.segments for each in costs)
    measured = f"{count(total, 'segment')} of global memory, where {limit:,} are allowed"
    if total <= limit:
        return measured, ""
    worst = max(costs, key=lambda each: each.segments)
    return measured, (
        f"{worst.file} line {worst.line}: its {worst.kind}s touch "
        f"{count(worst.segments, 'segment')} of {worst.buffer}, which brings the kernel to "
        f"{measured}."
    )
