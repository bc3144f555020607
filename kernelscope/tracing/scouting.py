"""Finds a barrier that only some work-items reach before any waits at it, which can crash a driver.

A pass that waits at the first n barriers logs barrier n + 1 exactly, and guesses at the rest.
"""

import time

import numpy as np

from kernelscope.checks import Array
from kernelscope.device.info import Device
from kernelscope.tracing.findings.barriers import first_parting
from kernelscope.tracing.passes import ALL_BARRIERS, Pass, Passes

_SECONDS_OF_CARE = 0.4  # for passes that go just one barrier further


def guarded_pass(passes: Passes) -> Pass:
    """The whole run, or the part up to where a work-group parts."""
    if not passes.rewritten.is_guarded:
        return passes.run(ALL_BARRIERS)
    hides_partings = _loops_follow_one_work_item(passes.session.device)
    arrivals = _parting_on_any_data(passes) if hides_partings else None
    arrivals = _scout(passes) if arrivals is None else arrivals
    parting = None if arrivals is None else first_parting(arrivals, passes.launch)
    if arrivals is None or parting is None:
        return passes.run(ALL_BARRIERS)
    done = passes.run(parting.phase)
    tables = done.tables._replace(barriers=arrivals[arrivals["phase"] <= parting.phase])
    return done._replace(tables=tables)


def _loops_follow_one_work_item(device: Device) -> bool:
    """If a loop holds a barrier, even a skipped one, PoCL gives the whole group the same turns."""
    return device.platform == "PoCL"


def _parting_on_any_data(passes: Passes) -> Array | None:
    text = passes.rewritten.without_barriers
    arrivals = []
    for byte in (0, 1):
        tables, _, gave_up = passes.run(0, True, byte, text)
        parting = first_parting(tables.barriers, passes.launch)
        if parting is None:
            return None
        barriers = tables.barriers
        # Loops that were cut short part a group too, but not at its first barrier.
        if gave_up and parting.phase:
            return None
        arrivals.append(barriers[barriers["phase"] <= parting.phase])
    zeros, ones = (each[["item", "phase", "site", "path"]] for each in arrivals)
    return arrivals[0] if np.array_equal(zeros, ones) else None


def _scout(passes: Passes) -> Array | None:
    """The arrivals at barriers, if a group parts."""
    waits, start = 0, 0.0
    while True:
        tables, _, gave_up = passes.run(waits, only_barriers=True)
        start = start or time.monotonic()  # the first launch may compile
        parting = first_parting(tables.barriers, passes.launch)
        if parting and parting.phase <= waits:
            return tables.barriers
        reached = int(tables.barriers["phase"].max(initial=-1)) + 1
        if reached > waits and time.monotonic() < start + _SECONDS_OF_CARE:
            waits += 1
        elif parting or (gave_up and reached > waits):
            waits = parting.phase if parting else reached
        else:
            return None
