"""Launches a rewritten kernel, on fresh copies each time. Everything here runs in a worker."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, get_args

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_EVENTS, MAX_RECORDS
from kernelscope_engine.device.launch import Buffer, Launch, LocalMemory
from kernelscope_engine.tracing import log
from kernelscope_engine.tracing.record.preparation import prepare
from kernelscope_engine.tracing.trace import Memory, Space

if TYPE_CHECKING:
    from kernelscope_engine.device.opencl import Session

_FIRST_CAPACITY = 1 << 17
ALL_BARRIERS = 2**32 - 1


class Pass(NamedTuple):
    tables: log.Tables
    after: dict[str, Array]  # each buffer parameter's contents
    gave_up: bool  # some loop was cut short


class Passes:
    def __init__(
        self, session: "Session", launch: Launch, arrays: Mapping[str, Array], groups: Array
    ) -> None:
        self.session, self.launch, self._arrays, self._groups = session, launch, arrays, groups
        self.rewritten = prepare(session, launch.program, launch.kernel)
        if launch.program.is_foreign:
            self.rewritten.check_fits(launch)
        self.used = {name: a.name for name, a in launch.args.items() if isinstance(a, Buffer)}
        self.memories = [self._sized(memory) for memory in self.rewritten.memories]

    def _sized(self, memory: Memory) -> Memory:
        if memory.is_declared:
            return memory
        arg = self.launch.args[memory.name]
        if isinstance(arg, LocalMemory):
            dtype = memory.dtype.base
            dtype = np.dtype(np.uint8) if arg.nbytes % dtype.itemsize else dtype
            return replace(memory, dtype=dtype, shape=(arg.nbytes // dtype.itemsize,))
        array = self._arrays[self.used[memory.name]]
        return replace(memory, dtype=array.dtype, shape=array.shape)

    def run(
        self, barriers: int, only_barriers: bool = False, made_up: int = 0, text: str = ""
    ) -> Pass:
        """runtime.cl says what the settings mean. `text` is another form of the kernel."""
        session, launch, arrays, used = self.session, self.launch, self._arrays, self.used
        table = [(each.nbytes, get_args(Space).index(each.space)) for each in self.memories]
        chosen = np.zeros(launch.group_count, np.uint8)
        chosen[self._groups] = 1
        record = log.record_dtype(self.rewritten.sites)
        kernel = session.kernel(text or self.rewritten.text, launch.kernel)
        capacity = _FIRST_CAPACITY
        while True:
            buffers = {name: session.upload(name, arrays[name]) for name in set(used.values())}
            counts = session.upload("the recording's counts", np.zeros(4, np.uint32))
            records = session.allocate("the recording", capacity * record.itemsize)
            args = [
                *launch.arguments(buffers),
                counts,
                records,
                session.upload("the buffer table", np.array([*table, (0, 0)], np.int64)),
                session.upload("the chosen groups", chosen),
                *map(np.uint32, (capacity, 1, barriers, only_barriers, made_up)),
            ]
            session.launch(kernel, launch.global_size, launch.local_size, args)
            total, _, gave_up, events = session.download(counts, (4,), np.dtype("u4")).tolist()
            if events > MAX_EVENTS or total > MAX_RECORDS:
                limit = f"{MAX_EVENTS:,} events"
                if events <= MAX_EVENTS:
                    limit = f"{MAX_RECORDS:,} events and arrivals at barriers"
                raise InputError(
                    f"The recording would pass the limit of {limit}; record fewer work-groups "
                    "with `groups`, or use a smaller size."
                )
            if total <= capacity:
                break
            capacity = total + total // 8  # a racing kernel may log more the next time
        after = {
            parameter: session.download(buffers[name], arrays[name].shape, arrays[name].dtype)
            for parameter, name in used.items()
        }
        tables = log.decode(
            session.download(records, (total,), record),
            self.rewritten.sites,
            [memory.name for memory in self.memories],
            {name: array.dtype for name, array in after.items()},
            launch.global_size,
            launch.local_size,
        )
        return Pass(tables, after, bool(gave_up))
