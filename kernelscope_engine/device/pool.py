"""Worker processes with deadlines. A crash or a hang costs one call, never the caller."""

import atexit
import contextlib
import math
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from typing import TypeVar, TypeVarTuple, cast

from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from kernelscope_engine.base.paths import ROOT
from kernelscope_engine.device import losses
from kernelscope_engine.device.clock import Clock
from kernelscope_engine.device.drivers import Driver
from kernelscope_engine.device.stages import Stage

Result = TypeVar("Result")
Args = TypeVarTuple("Args")

WORKERS_PER_POOL = 2
DEFAULT_DEADLINE = 30.0


def deadline_seconds(default: float = DEFAULT_DEADLINE) -> float:
    text = os.environ.get("KERNELSCOPE_DEADLINE") or str(default)
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return min(float(text), threading.TIMEOUT_MAX)
    raise InputError(f"KERNELSCOPE_DEADLINE must be a positive number of seconds, not {text!r}.")


class Worker:
    def __init__(self, driver: Driver, changes: Mapping[str, str | None] | None = None) -> None:
        """`changes` sets variables of its environment, or removes them."""
        import_path = filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])
        environment = {
            **os.environ,
            **driver.environment(),
            "PYTHONPATH": os.pathsep.join(import_path),
            # PoCL links with `ld`, and aborts if the PATH has none.
            "PATH": os.pathsep.join([os.environ.get("PATH", ""), os.defpath]),
            # PyOpenCL's cache takes a lock that a killed worker would leave behind.
            "PYOPENCL_NO_CACHE": "1",
            "OPENBLAS_NUM_THREADS": "1",
            **(changes or {}),
        }
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        # Not multiprocessing: forking after OpenCL starts hangs, and spawn re-runs the page.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kernelscope_engine.device.worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={name: value for name, value in environment.items() if value is not None},
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def call(
        self, function: Callable[[*Args], Result], *args: *Args, deadline: float = DEFAULT_DEADLINE
    ) -> Result:
        assert self.process.stdin
        assert self.process.stdout
        clock = Clock(deadline_seconds(deadline), self.process.kill)
        try:
            pickle.dump((function, args), self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
            while isinstance(message := pickle.load(self.process.stdout), Stage):
                clock.enter(message)
        except (EOFError, OSError, pickle.UnpicklingError):
            verdict, log = clock.verdict, self._last_words()
            cause = verdict or losses.after_crash(self.process.returncode, clock.stage)
            raise DeviceError(cause, log) from None
        except BaseException:
            self.stop()  # interrupted: its answer would be taken for the next call's
            raise
        finally:
            clock.stop()
        succeeded, answer = message
        if succeeded:
            return cast(Result, answer)
        if isinstance(answer, DeviceError) and not isinstance(answer, BuildError):
            self.stop()  # the driver may be in any state
        raise answer

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self._log):
            with contextlib.suppress(OSError):
                if stream:
                    stream.close()

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=1)
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 4000))
        log = self._log.read().decode(errors="replace")
        self.stop()
        return log


class Pool:
    def __init__(self, driver: Driver, places: int = WORKERS_PER_POOL) -> None:
        self._driver = driver
        self._free_places = threading.Semaphore(places)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []

    def call(
        self, function: Callable[[*Args], Result], *args: *Args, deadline: float = DEFAULT_DEADLINE
    ) -> Result:
        """`function(*args)` in a worker. The function must be importable there."""
        with self._free_places:
            worker = self._take()
            try:
                return worker.call(function, *args, deadline=deadline)
            finally:
                with self._lock:
                    self._idle.append(worker)

    def stop_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().stop()

    def _take(self) -> Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()  # the last one used has the most kernels built
                if worker.alive:
                    return worker
                worker.stop()
        return Worker(self._driver)


_pools: dict[tuple[Driver, bool], Pool] = {}


def pool_for(driver: Driver, *, foreign_source: bool = False) -> Pool:
    """Source that we did not write runs in workers that no lesson shares."""
    return _pools.setdefault((driver, foreign_source), Pool(driver))


@atexit.register
def stop_idle_workers() -> None:
    for pool in list(_pools.values()):
        pool.stop_idle()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pools.clear)  # a child must not talk on our pipes
