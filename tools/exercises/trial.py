"""Runs an exercise's trials.py, and checks what it yields."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from types import ModuleType
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array, numeric_array, real_number, whole_number
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.run.result import Run
from kernelscope_engine.tracing.trace import Trace
from tools.exercises.exercise import BrokenExerciseError, Exercise


@dataclass(frozen=True)
class Trial:
    """Either one of our operations, or a launch of its own with the arrays to expect."""

    name: str
    operation: Callable[..., Run] | None = None
    global_size: int | Sequence[int] = ()
    local_size: int | Sequence[int] | None = None
    args: Mapping[str, Any] = field(default_factory=dict)
    defines: Mapping[str, Any] = field(default_factory=dict)
    expect: Mapping[str, Array] = field(default_factory=dict)
    tolerance: float = 0
    most_segments: int | None = None
    check: Callable[[Trace], str | None] | None = None
    kernel: str = ""  # such as a template's instance; by default the file's name


_KEYS = [each.name for each in fields(Trial)]
_OF_A_LAUNCH = ("global_size", "args", "expect")
_ONLY_OF_A_LAUNCH = (*_OF_A_LAUNCH, "local_size", "defines", "tolerance", "kernel")


def trials_of(exercise: Exercise, rng: np.random.Generator) -> list[Trial]:
    path, module = exercise.trials_path, ModuleType(__name__)
    module.__file__ = str(path)
    with blaming(exercise):
        exec(compile(exercise.trials_text, path, "exec"), vars(module))
        given = list(module.trials(rng)) if hasattr(module, "trials") else []
    if not given:
        raise BrokenExerciseError(path, "it gives no trial; define trials(rng), and yield some")
    try:
        return [_checked(each) for each in given]
    except InputError as error:
        raise BrokenExerciseError(path, str(error).removesuffix(".")) from None


@contextmanager
def blaming(exercise: Exercise, *passed_on: type[Exception]) -> Iterator[None]:
    """Whatever the author's Python raises becomes a sentence with its line."""
    try:
        yield
    except passed_on:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [each.lineno for each in frames if each.filename == str(exercise.trials_path)]
        where = f"line {lines[-1]}" if lines else "it"
        cause = f"{where} raised {type(error).__name__} ({error}); correct that"
        raise BrokenExerciseError(exercise.trials_path, cause) from None


def _checked(given: object) -> Trial:
    if not isinstance(given, dict) or not isinstance(given.get("name"), str):
        raise InputError("each trial must be a dict with a name")
    about = f"trial {given['name']!r}"
    if unknown := [key for key in given if key not in _KEYS]:
        raise InputError(f"{about} has the key {unknown[0]!r}; choose from {', '.join(_KEYS)}")
    for key in ("operation", "check"):
        if key in given and not callable(given[key]):
            raise InputError(f"{key} of {about} must be a function")
    if "most_segments" in given:
        whole_number(f"most_segments of {about}", given["most_segments"], 1, 2**31)
    if "operation" in given:
        if spare := [key for key in _ONLY_OF_A_LAUNCH if key in given]:
            raise InputError(f"{about} has both operation and {spare[0]}; leave one out")
        return Trial(**given)
    if absent := [key for key in _OF_A_LAUNCH if key not in given]:
        raise InputError(f"{about} has no {absent[0]}; give {', '.join(_OF_A_LAUNCH)}")
    for key in ("args", "expect", "defines"):
        if not isinstance(given.get(key, {}), dict):
            raise InputError(f"{key} of {about} must be a dict keyed by name")
    if not isinstance(given.get("kernel", ""), str):
        raise InputError(f"kernel of {about} must be a kernel's name")
    if not given["expect"]:
        raise InputError(f"{about} expects nothing; give expect an output's name and its values")
    if not real_number(f"tolerance of {about}", given.get("tolerance", 0)) >= 0:
        raise InputError(f"tolerance of {about} must be 0 or more")
    expect = {name: numeric_array(f"expect[{name!r}]", a) for name, a in given["expect"].items()}
    for name, wanted in expect.items():
        if (
            name not in given["args"]
            or numeric_array(name, given["args"][name]).size != wanted.size
        ):
            raise InputError(f"{about} expects {name!r}; give args an array of that name and size")
    return replace(Trial(**given), expect=expect)
