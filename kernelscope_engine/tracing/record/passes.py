"""Launches a rewritten kernel, on fresh copies each time. Everything here runs in a worker."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, NamedTuple, get_args

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_EVENTS, MAX_LOG_BYTES, MAX_RECORDS
from kernelscope_engine.base.words import byte_size
from kernelscope_engine.device.launch import Buffer, Launch, LocalMemory
from kernelscope_engine.tracing import log
from kernelscope_engine.tracing.record.preparation import prepare
from kernelscope_engine.tracing.sites import Memory, Space

if TYPE_CHECKING:
    from kernelscope_engine.device.opencl import Session

_FIRST_LOG_BYTES = 1 << 23
_FEWEST_GUESSES = 1024
_WORD = np.dtype(np.uint32)
ALL_BARRIERS = 2**32 - 1


class Pass(NamedTuple):
    tables: log.Tables
    after: dict[str, Array]  # each buffer parameter's contents
    tallies: Array
    gave_up: bool  # some loop was cut short
    reached: int  # the most barriers that a work-item came to, in a pass for barriers only


class Passes:
    def __init__(
        self,
        session: "Session",
        launch: Launch,
        arrays: Mapping[str, Array],
        groups: Array,
        sought: tuple[str, int] = ("", -1),
    ) -> None:
        """Accesses near `sought`, a buffer and a byte, are logged outside `groups` too."""
        self.session, self.launch, self._arrays, self._groups = session, launch, arrays, groups
        self.rewritten = prepare(session, launch.program, launch.kernel)
        if launch.program.is_foreign:
            self.rewritten.check_fits(launch)
        self.used = {name: a.name for name, a in launch.args.items() if isinstance(a, Buffer)}
        self.memories = [self._sized(memory) for memory in self.rewritten.memories]
        names = [memory.name for memory in self.memories]
        self._sought = names.index(sought[0]) if sought[0] else -2, sought[1]
        self._capacity = _FIRST_LOG_BYTES // self.rewritten.record.itemsize

    def _sized(self, memory: Memory) -> Memory:
        if memory.is_declared:
            return memory
        arg = self.launch.args[memory.name]
        if arg is None:
            return replace(memory, shape=(0,))
        if isinstance(arg, LocalMemory):
            dtype = memory.dtype.base
            dtype = np.dtype(np.uint8) if arg.nbytes % dtype.itemsize else dtype
            return replace(memory, dtype=dtype, shape=(arg.nbytes // dtype.itemsize,))
        array = self._arrays[self.used[memory.name]]
        return replace(memory, dtype=array.dtype, shape=array.shape)

    def run(
        self, barriers: int, only_barriers: bool = False, made_up: int = 0, text: str = ""
    ) -> Pass:
        """runtime.cl says what the settings mean. `text` is another form of the kernel.

        A pass for barriers only has empty tables unless some work-group parts.
        """
        session, launch, arrays, used = self.session, self.launch, self._arrays, self.used
        table = [(each.nbytes, get_args(Space).index(each.space)) for each in self.memories]
        chosen = np.zeros(launch.group_count, np.uint8)
        chosen[self._groups] = 1
        record, sites = self.rewritten.record, self.rewritten.sites
        kernel = session.kernel(text or self.rewritten.text, launch.kernel)
        # A scout looks much further than it has come, but not past what could be recorded.
        room = MAX_RECORDS // max(len(self._groups) * prod(launch.local_size), 1) + 1
        guesses = min(max(_FEWEST_GUESSES, 64 * barriers), max(room - barriers, 1))
        while True:
            buffers = {name: session.upload(name, arrays[name]) for name in set(used.values())}
            counts = session.upload("the recording's counts", np.zeros(7, np.uint32))
            tallies = session.upload("the tallies", np.zeros((len(sites) + 1, 2), np.uint32))
            records = session.allocate("the recording", self._capacity * record.itemsize)
            args = [
                *launch.arguments(buffers),
                counts,
                tallies,
                records,
                session.upload(
                    "the buffer table", np.array([*(table or [(0, 0)]), self._sought], "i8")
                ),
                session.upload("the chosen groups", chosen),
                *map(np.uint32, (1, self._capacity, barriers, only_barriers, guesses, made_up)),
            ]
            with launch.program.saying_errors():
                session.launch(kernel, launch.global_size, launch.local_size, args)
            counted = session.download(counts, (7,), _WORD).tolist()
            total, real, events, _, gave_up, reached, imbalance = counted
            total = total if imbalance or not only_barriers else 0
            with launch.program.saying_errors():
                _check_limits(events, real, total * record.itemsize)
            if total <= self._capacity:
                break
            self._capacity = total + total // 8  # a racing kernel may log more the next time
        after = {
            parameter: session.download(buffers[name], arrays[name].shape, arrays[name].dtype)
            for parameter, name in used.items()
        }
        tables = log.decode(
            session.download(records, (total,), record),
            sites,
            [memory.name for memory in self.memories],
            {name: array.dtype for name, array in after.items()},
            launch.global_size,
            launch.local_size,
        )
        tallied = session.download(tallies, (len(sites) + 1, 2), _WORD)[:-1, 0]
        return Pass(tables, after, tallied, bool(gave_up), reached)


def _check_limits(events: int, records: int, nbytes: int) -> None:
    for used, most, limit in (
        (events, MAX_EVENTS, f"{MAX_EVENTS:,} events"),
        (records, MAX_RECORDS, f"{MAX_RECORDS:,} events and arrivals at barriers"),
        (nbytes, MAX_LOG_BYTES, byte_size(MAX_LOG_BYTES)),
    ):
        if used > most:
            raise InputError(
                f"The recording would pass the limit of {limit}; record fewer work-groups with "
                "`groups`, use a smaller size, or make its loops shorter."
            )
