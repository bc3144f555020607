"""Runs the editor's text once for each press of Run and each change of a control."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, TypeVarTuple

import streamlit as st

from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from pages.shared.editor import Draft
from pages.shared.frame import leave_if_outdated

Result = TypeVar("Result")
Args = TypeVarTuple("Args")
Failure = InputError | DeviceError

_LAST = "the last attempts"


@dataclass(eq=False)
class Attempt(Generic[Result]):
    draft: Draft
    args: tuple[object, ...]
    result: Result | Failure = field(init=False)
    is_lost: bool = False  # to the deadline or to a crash
    is_made: bool = False
    has_ended: threading.Event = field(default_factory=threading.Event)


def caught(compute: Callable[[*Args], Result], *args: *Args) -> Result | Failure:
    try:
        return compute(*args)
    except (InputError, DeviceError) as error:
        return error.with_traceback(None)


def is_loss(error: object) -> bool:
    return isinstance(error, DeviceError) and not isinstance(error, BuildError)


def last_attempt(key: str) -> Attempt[Any] | None:
    last: Attempt[Any] | None = st.session_state.get(_LAST, {}).get(key)
    return last if last and last.is_made else None


def attempted(
    draft: Draft,
    compute: Callable[[*Args], Result],
    *args: *Args,
    error_in: Callable[[Result], object] = lambda result: None,
    waiting: str = "Building and running the kernels…",
) -> Attempt[Result] | None:
    """For a text that waits for Run, the attempt before it. A lost one stands until Run."""
    if draft.is_waiting:
        return last_attempt(draft.key)
    kept: dict[str, Attempt[Any]] = st.session_state.setdefault(_LAST, {})
    last = kept.get(draft.key)
    if last and last.draft == draft:
        # Each click starts a thread, and an endless loop in each would take every worker.
        while not last.has_ended.wait(0.1):
            leave_if_outdated()
        if last.is_made and (last.is_lost or last.args == args):
            return last
    with st.spinner(waiting):
        for key in [key for key, each in kept.items() if each.is_made and not each.is_lost]:
            del kept[key]  # a recording is large
        mine = kept[draft.key] = Attempt[Result](draft, args)
        try:
            result = mine.result = caught(compute, *args)
            mine.is_lost = is_loss(result if isinstance(result, Failure) else error_in(result))
            mine.is_made = True
        finally:
            mine.has_ended.set()
    return mine
