"""Ways to question a recording, and an unrecorded run to hold it against."""

from dataclasses import replace

import numpy as np

from kernelscope_engine.device.launch import Job, Launch
from kernelscope_engine.run.running import run_job
from kernelscope_engine.tracing.parse.preprocess import expand
from kernelscope_engine.tracing.parse.signature import bind
from kernelscope_engine.tracing.parse.syntax import Tree
from kernelscope_engine.tracing.rewrite.program import rewrite


def rewritten(program, kernel="k", extensions=()):
    return rewrite(Tree(expand(program, extensions)), kernel)


def line_of(source, text):
    (number,) = (n for n, line in enumerate(source.split("\n"), start=1) if text in line)
    return number


def events_at(trace, text, item=None):
    """The events of the one source line that contains `text`."""
    events = trace.events[trace.events["line"] == line_of(trace.program.source, text)]
    return events if item is None else events[events["item"] == item]


def accesses(trace, text, item=0):
    """One work-item's accesses on that line, as "load src 16+4": byte offset and size."""
    return [
        f"{trace.sites[event['site']].kind} {event['buffer']} {event['offset']}+{event['size']}"
        for event in events_at(trace, text, item)
    ]


def replayed(trace, buffer, start):
    """What the recorded stores make of `start`."""
    memory = bytearray(start.tobytes())
    for event in trace.events[trace.events["is_store"] & (trace.events["buffer"] == buffer)]:
        for lane, piece in enumerate(np.split(event["raw"][: event["size"]], event["lanes"] or 1)):
            at = event["offset"] + lane * event["stride"]
            memory[at : at + len(piece)] = piece.tobytes()
    return np.frombuffer(memory, start.dtype).reshape(start.shape)


def run_plain(trace, given, output, device=None):
    """One buffer after the same launch of the kernel as it was written."""
    parameters = rewritten(trace.program, trace.kernel, trace.device.extensions).parameters
    args, arrays = bind(trace.kernel, parameters, given)
    program = replace(trace.program, is_foreign=False)
    launch = Launch(program, trace.kernel, trace.global_size, trace.local_size, args)
    job = Job(arrays, [launch], output)
    return run_job(device or trace.device, job, lambda: None, trace=False, groups=None).output
