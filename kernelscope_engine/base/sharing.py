"""Slow work that many users may ask for at once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

Result = TypeVar("Result")
Report = Callable[[float, str], object]  # the share that is done, and what is going on

WAITING = "Waiting for another user's job to end…"
_LOOK_EVERY = 0.15  # seconds


@dataclass
class _Task:
    future: Future[Any] = field(init=False)
    watchers: int = 0
    progress: tuple[float, str] = (0, WAITING)
    is_abandoned: bool = False

    def report(self, share: float, text: str) -> None:
        if self.is_abandoned:
            raise CancelledError
        self.progress = share, text


class OneAtATime:
    """A queue in which those who ask for the same key share one task."""

    def __init__(self, most_kept: int) -> None:
        self._most_kept = most_kept
        self._thread = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._tasks: dict[Hashable, _Task] = {}
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()

    def kept(self, key: Hashable) -> Any:
        """The last result for this key, or None."""
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._kept.get(key)

    def result(self, key: Hashable, work: Callable[[Report], Result], watch: Report) -> Result:
        """`watch` may raise to leave. Work that all have left ends at its next report."""
        with self._lock:
            task = self._tasks.get(key)
            if task is None:
                task = self._tasks[key] = _Task()
                task.future = self._thread.submit(self._carry_out, key, task, work)
            task.watchers += 1
        try:
            while not wait([task.future], _LOOK_EVERY).done:
                watch(*task.progress)
            return cast(Result, task.future.result())
        finally:
            with self._lock:
                task.watchers -= 1
                if not task.watchers:
                    task.is_abandoned = True
                    del self._tasks[key]

    def _carry_out(self, key: Hashable, task: _Task, work: Callable[[Report], Any]) -> Any:
        task.report(0, "Starting…")
        result = work(task.report)
        with self._lock:
            self._kept[key] = result
            self._kept.move_to_end(key)
            if len(self._kept) > self._most_kept:
                self._kept.popitem(last=False)
        return result


# Measuring a device and checking it each take all that the computer has.
LONG_JOBS = OneAtATime(most_kept=16)
