"""The deadline of one call. It is meant for endless loops, so builds have a time of their own."""

import threading
import time
from collections.abc import Callable

from kernelscope_engine.device.losses import after_deadline
from kernelscope_engine.device.stages import Stage

_BUILDS = Stage.BUILDING, Stage.STARTING
_DEADLINES_FOR_BUILDS = 3


class Clock:
    def __init__(self, seconds: float, when_overdue: Callable[[], None]) -> None:
        self.stage, self.verdict = Stage.LOADING, ""  # what to say, once it is overdue
        self._since, self._spent = time.monotonic(), dict.fromkeys(Stage, 0.0)
        self._lock, self._stopped = threading.Lock(), threading.Event()
        threading.Thread(target=self._watch, args=(seconds, when_overdue), daemon=True).start()

    def enter(self, stage: Stage | None = None) -> None:
        """With no stage, it only counts the time so far."""
        with self._lock:
            now = time.monotonic()
            self._spent[self.stage] += now - self._since
            self.stage, self._since = stage or self.stage, now

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self, seconds: float, when_overdue: Callable[[], None]) -> None:
        allowances = {False: seconds, True: _DEADLINES_FOR_BUILDS * seconds}
        left = seconds
        while not self._stopped.wait(max(left, 0.01)):
            self.enter()
            left = seconds
            for is_build, allowed in allowances.items():
                spent = {s: t for s, t in self._spent.items() if (s in _BUILDS) == is_build}
                if (left := min(left, allowed - sum(spent.values()))) <= 0:
                    self.verdict = after_deadline(allowed, self.stage, spent)
                    when_overdue()
                    return
