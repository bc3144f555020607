"""The rows of a recording's events that a lesson asks about."""

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.tracing.trace import Trace


def accesses(trace: Trace, *buffers: str) -> Array:
    """To these buffers, or to any."""
    return np.extract(
        np.isin(trace.events["buffer"], buffers or list(trace.memories)), trace.events
    )


def loads(trace: Trace, *buffers: str) -> Array:
    events = accesses(trace, *buffers)
    return np.extract(~events["is_store"], events)


def stores(trace: Trace, *buffers: str) -> Array:
    events = accesses(trace, *buffers)
    return np.extract(events["is_store"], events)
