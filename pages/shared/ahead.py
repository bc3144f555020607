"""Runs the settings that one more click would ask for, while the server has nothing else to do."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kernelscope_engine.base.errors import DeviceError, InputError
from lessons._kit import Lesson, Showing
from lessons._kit.address import as_text
from lessons._kit.controls import Number, every_control
from lessons._kit.settings import STAGE
from lessons._kit.showing import Stages
from pages.shared.results import Payload

MOST_BYTES = 200_000_000
_MOST_OF_ONE = MOST_BYTES // 5  # a larger run is also too slow to be in a click's way
_BYTES_PER_ACTION, _BYTES_PER_WRITE = 200, 400
# The control in hand goes first. The others wait until the user seems to have let go of it.
_PAUSES = (0.05, 1.5)
_LONGEST_WAIT = 0.5

Prepare = Callable[[Showing], Payload]


class Offer(NamedTuple):
    change: str  # as early.js reads it from the control: "height=7"
    data: bytes


@dataclass
class _Offers:
    """To the page that shows `payload`, in the order that they were made."""

    payload: str = ""
    made: list[Offer] = field(default_factory=list)
    is_over: bool = False
    news: threading.Condition = field(default_factory=threading.Condition)

    def add(self, offer: Offer) -> None:
        with self.news:
            self.made.append(offer)
            self.news.notify_all()

    def ended_after(self, making: Callable[[], None]) -> None:
        try:
            making()
        finally:
            with self.news:
                self.is_over = True
                self.news.notify_all()


def key_of(lesson: Lesson[Any], settings: Any, device: Hashable) -> Hashable:
    return lesson.name, settings, device


def neighbours(
    lesson: Lesson[Any], now: Any, before: Any, stages: Stages | None = None
) -> tuple[list[Any], list[Any]]:
    """A step from the number that last changed, onwards first; and from the others in sight.

    The stages count as a number. Other choices are left out, since each may need a build.
    """
    in_sight = every_control([section for section in lesson.sections if section.is_open])
    in_hand: list[Any] = []
    others: list[Any] = []
    for control in every_control(lesson.sections):
        if isinstance(control, Number) and control.applies(now):
            value, was = getattr(now, control.key), getattr(before, control.key)
            step = control.step or (1 if isinstance(value, int) else 0.01)
            step = -step if value < was else step
            near = [type(value)(round(each, 9)) for each in (value + step, value - step)]
            allowed = [each for each in near if control.low <= each <= control.high]
            if value != was or control in in_sight:
                found = in_hand if value != was else others
                found += [replace(now, **{control.key: each}) for each in allowed]
    if stages:
        names = ["" if name == stages.usual else name for name in stages.names]
        at = list(stages.names).index(stages.shown)
        found = in_hand if now.stage != before.stage else others
        found += [replace(now, stage=names[n]) for n in (at + 1, at - 1) if 0 <= n < len(names)]
    return (in_hand, others) if len(in_hand) <= 2 else ([], in_hand + others)  # a preset


def _change(lesson: Lesson[Any], now: Any, then: Any, stages: Stages | None) -> str:
    if stages and then.stage != now.stage:
        return f"{STAGE}={then.stage or stages.usual}"
    key = next(key for key in lesson.controls if getattr(then, key) != getattr(now, key))
    return f"{key}={as_text(getattr(then, key))}"


def bytes_held(showing: Showing) -> int:
    """An estimate, fitted to what tracemalloc finds for the lessons."""
    arrays = [*showing.call.inputs.values(), showing.run.output, showing.run.reference]
    arrays += [panel.values for panel in showing.scene.panels]
    arrays += [trace.events for trace in showing.run.traces]
    scenes = {showing.scene, *(stop.scene for stop in showing.stops)}
    actions = (
        _BYTES_PER_ACTION + _BYTES_PER_WRITE * len(a.writes) for s in scenes for a in s.actions
    )
    return 6 * sum(each.nbytes for each in arrays) + sum(actions)


class Ahead:
    """It serves the page that ran last, and keeps nothing but that page's neighbours."""

    def __init__(self) -> None:
        self._ready: dict[Hashable, Showing] = {}
        self._is_outdated = threading.Event()
        self._running = threading.Lock()
        self._users_runs: set[object] = set()
        self._offers = _Offers(is_over=True)

    def offer(self, payload: str, number: int) -> Offer | None:
        """Waits until it is made, or the plan is over."""
        if (offers := self._offers).payload != payload:
            return None
        with offers.news:
            offers.news.wait_for(lambda: number < len(offers.made) or offers.is_over)
        return offers.made[number] if number < len(offers.made) else None

    def ready(self, key: Hashable) -> Showing | None:
        """A user has asked for something, so the present plan ends."""
        self._is_outdated.set()
        return self._ready.get(key)

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """For a user's run. Ours ends first: it may be the same, and has the warm worker."""
        self._users_runs.add(token := object())
        try:
            if self._running.acquire(timeout=_LONGEST_WAIT):
                self._running.release()
            yield
        finally:
            self._users_runs.discard(token)

    def plan(
        self, lesson: Lesson[Any], now: Any, before: Any, showing: Showing, prepare: Prepare
    ) -> threading.Thread | None:
        """`showing` is that of the settings `now`."""
        self._is_outdated.set()
        if getattr(now, "is_own", False) or bytes_held(showing) > _MOST_OF_ONE:
            self._ready, self._offers = {}, _Offers(is_over=True)
            return None
        groups = neighbours(lesson, now, before, showing.stages)
        wanted = {key_of(lesson, each, showing.device) for group in groups for each in group}
        ready = {key: each for key, each in self._ready.copy().items() if key in wanted}
        ready[key_of(lesson, now, showing.device)] = showing  # the next plan's neighbour
        self._ready, self._is_outdated = ready, (is_outdated := threading.Event())
        self._offers = offers = _Offers(prepare(showing).id)

        def carry_out() -> None:
            held = bytes_held(showing)
            for pause, group in zip(_PAUSES, groups, strict=True):
                is_outdated.wait(pause)
                for settings in group:
                    key = key_of(lesson, settings, showing.device)
                    with self._running, suppress(InputError, DeviceError):  # a page will explain
                        is_full = held + _MOST_OF_ONE > MOST_BYTES
                        if is_outdated.is_set() or self._users_runs or is_full:
                            return
                        ready[key] = ready.get(key) or lesson.perform(settings, showing.device)
                        change = _change(lesson, now, settings, showing.stages)
                        offers.add(Offer(change, prepare(ready[key]).data))
                        held += bytes_held(ready[key])

        thread = threading.Thread(target=offers.ended_after, args=(carry_out,), daemon=True)
        thread.start()
        return thread
