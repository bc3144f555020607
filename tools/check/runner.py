"""Runs many cases, on all of a driver's workers at once."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from kernelscope_engine.device.info import Device
from kernelscope_engine.device.pool import WORKERS_PER_POOL
from tools.check.case import Case
from tools.check.judge import judge
from tools.check.report import Report, Result

Progress = Callable[[int, int, Result], object]  # cases done, cases in all, and the latest


def check_device(device: Device, cases: Sequence[Case], progress: Progress | None = None) -> Report:
    """`progress` is called in the caller's thread, and may raise to end the check."""
    start = time.monotonic()
    # A kernel's cases share programs, which two threads would both build.
    by_kernel = defaultdict(list)
    for case in cases:
        by_kernel[case.kernel].append(case)
    finished: SimpleQueue[Result | Exception] = SimpleQueue()
    ended = threading.Event()

    def judge_each(batch: Sequence[Case]) -> None:
        try:
            for case in batch:
                if not ended.is_set():
                    finished.put(judge(case, device))
        except Exception as error:  # our own fault, not the device's
            finished.put(error)

    results: dict[str, Result] = {}
    with ThreadPoolExecutor(WORKERS_PER_POOL) as threads:
        try:
            for batch in by_kernel.values():
                threads.submit(judge_each, batch)
            for done in range(1, len(cases) + 1):
                if isinstance(result := finished.get(), Exception):
                    raise result
                results[result.case.name] = result
                if progress:
                    progress(done, len(cases), result)
        finally:
            ended.set()
    return Report(device, tuple(results[case.name] for case in cases), time.monotonic() - start)
