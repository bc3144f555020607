"""Reads an exercise's folder. docs/exercises.md describes the format."""

import re
import tomllib
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, cast

from kernelscope_engine.base.paths import KERNELS
from tools.exercises import version1
from tools.exercises.exercise import KINDS, LEVELS, BrokenExerciseError, Exercise

File = Path | zipfile.Path

VERSION = 2
_KERNELS: dict[int, File] = {1: version1.KERNELS, VERSION: KERNELS}
DESCRIPTION, TRIALS = "exercise.toml", "trials.py"
_TEXTS = ("title", "kind", "level", "task", "why", "kernel", "lines")
_OPTIONAL_TEXTS = ("file", "included_as", "starter", "solution")
_LISTS = ("hints", "wrong")
_KEYS = ("version", *_TEXTS, *_LISTS, *_OPTIONAL_TEXTS, "order", "also")


def read_exercise(folder: Path, name: str) -> Exercise:
    path = folder / DESCRIPTION
    fields = _fields(path)
    ours = _KERNELS[fields["version"]]
    kernel = _find(path, fields["kernel"], ours)
    changed = _find(path, fields.get("file", fields["kernel"]), ours)
    file, text = fields.get("included_as", changed.name), _text(changed)
    for change in fields.get("also", []):
        text = change["new"].join(_around(path, change["old"], text, changed))
    above, below = _around(path, fields["lines"], text, changed)
    files = _with_headers(kernel, {file: text}, ours)
    if file not in files:
        raise BrokenExerciseError(
            path, f"{kernel.name} does not include {file}; correct file or included_as"
        )
    starter, solution = (fields.get(key, fields["lines"]) for key in ("starter", "solution"))
    if solution in (starter, *fields["wrong"]):
        raise BrokenExerciseError(path, "the starter or a wrong version is the solution; change it")
    return Exercise(
        name=name,
        version=fields["version"],
        **{key: fields[key].strip() for key in ("title", "kind", "level", "task", "why")},
        order=fields.get("order", 0),
        hints=tuple(fields["hints"]),
        kernel_file=kernel.name,
        other_files={each: files[each] for each in files if each != file},
        file=file,
        above=above,
        below=below,
        starter=starter,
        solution=solution,
        wrong=tuple(dict.fromkeys(fields["wrong"])),
        trials_path=folder / TRIALS,
        trials_text=version1.updated_trials(_python(folder / TRIALS)),
    )


def _text(path: File) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        cause = f"it cannot be read ({error.strerror}); put a readable file there"
        raise BrokenExerciseError(path, cause) from None
    except UnicodeDecodeError:
        raise BrokenExerciseError(path, "it is not UTF-8 text; save it as that") from None


def _python(path: Path) -> str:
    text = _text(path)
    try:
        compile(text, path, "exec")
    except (SyntaxError, ValueError) as error:
        raise BrokenExerciseError(path, f"it is not valid Python: {error}; correct it") from None
    return text


def _fields(path: Path) -> dict[str, Any]:
    try:
        fields = tomllib.loads(_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BrokenExerciseError(path, f"it is not valid TOML: {error}; correct it") from None
    if cause := _complaint(fields):
        raise BrokenExerciseError(path, cause)
    return fields


def _complaint(fields: Mapping[str, Any]) -> str:
    if "version" not in fields:
        return f"it has no version; start it with version = {VERSION}"
    if fields["version"] not in list(_KERNELS):
        return f"version {fields['version']!r} is unknown here; use {VERSION}, or a later release"
    if unknown := [key for key in fields if key not in _KEYS]:
        return f"{unknown[0]!r} is not a key; choose from {', '.join(_KEYS)}"
    if absent := [key for key in (*_TEXTS, *_LISTS) if key not in fields]:
        return f"it has no {absent[0]}; add that key"
    for key in (*_TEXTS, *_OPTIONAL_TEXTS):
        if not isinstance(fields.get(key, ""), str) or (key in _TEXTS and not fields[key].strip()):
            return f"{key} must be some text, in quotes"
    for key in _LISTS:
        if not (isinstance(fields[key], list) and fields[key] and _are_texts(fields[key])):
            return f"{key} must be a list of one or more texts"
    for key, allowed in (("kind", KINDS), ("level", LEVELS)):
        if fields[key] not in allowed:
            return f"{key} must be one of {', '.join(allowed)}, not {fields[key]!r}"
    if not isinstance(fields.get("order", 0), int):
        return "order must be a whole number"
    also = fields.get("also", [])
    if not isinstance(also, list) or not all(
        isinstance(each, dict) and set(each) == {"old", "new"} and _are_texts(each.values())
        for each in also
    ):
        return "each [[also]] must have just the texts old and new"
    return ""


def _are_texts(values: Collection[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def _find(description: Path, name: str, ours: File) -> File:
    if found := _first_file(name, description.parent, ours):
        return found
    raise BrokenExerciseError(
        description, f"{name!r} is neither in this folder nor among our kernels; correct the name"
    )


def _first_file(name: str, *folders: File) -> File | None:
    """Whatever is found is shown to students, so a name may not lead out of its folder."""
    if not re.fullmatch(r"([\w-]{1,80}/)*[\w-][\w.-]{0,80}", name):
        return None
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _around(description: Path, lines: str, text: str, file: File) -> tuple[str, str]:
    if not lines or text.count(lines) != 1:
        start = lines.strip().partition("\n")[0]
        raise BrokenExerciseError(
            description,
            f"the text that starts {start!r} must be in {file.name} once, not "
            f"{text.count(lines)} times; copy it exactly, with enough around it",
        )
    above, _, below = text.partition(lines)
    return above, below


def _with_headers(kernel: File, known: Mapping[str, str], ours: File) -> dict[str, str]:
    """A header that is not found here comes with the operation, when that runs."""
    files: dict[str, str] = {}
    wanted = [kernel.name]
    for name in wanted:
        path = _first_file(name, cast(File, kernel.parent), ours)
        text = known.get(name) or (_text(path) if path else None)
        if text is not None and name not in files:
            files[name] = text
            wanted += re.findall(r'#\s*include\s*"(.+?)"', text)
    return files
