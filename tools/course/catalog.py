"""Finds the lessons, and puts them in the order of the course."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import Any

import lessons
from kernelscope_engine.base.errors import InputError
from lessons._kit import Lesson


def discover() -> dict[str, Lesson[Any]]:
    """Each module of lessons/ has one, called `lesson`."""
    names = [each.name for each in pkgutil.iter_modules(lessons.__path__) if each.name[0] != "_"]
    found = {name: importlib.import_module(f"lessons.{name}").lesson for name in names}
    return {name: found[name] for name in in_order({n: each.after for n, each in found.items()})}


def in_order(follows: Mapping[str, str]) -> list[str]:
    """Of two that follow the same one, that with fewer followers goes first: it was put between."""

    def after(leader: str) -> list[str]:
        chains = [[name, *after(name)] for name in sorted(follows) if follows[name] == leader]
        return [name for chain in sorted(chains, key=len) for name in chain]

    order = after("")
    if lost := [name for name in follows if name not in order]:
        raise InputError(
            f"The lesson {lost[0]} is after {follows[lost[0]]!r}, which is not in the course; "
            f"choose from {', '.join(order)}."
        )
    return order


LESSONS = discover()
NAMES = tuple(LESSONS)


def lesson_named(name: str) -> Lesson[Any]:
    if name not in LESSONS:
        raise InputError(f"There is no lesson {name!r}; choose from {', '.join(NAMES)}.")
    return LESSONS[name]
