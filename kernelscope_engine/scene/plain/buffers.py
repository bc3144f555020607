"""Any buffer as a grid, with a column of cells for the places outside it that were reached."""

from collections.abc import Sequence
from math import prod

import numpy as np
from numpy.lib.recfunctions import repack_fields

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import labels, span, times
from kernelscope_engine.scene.model import NO_CELL, Board, Field, Panel, Role, value_range
from kernelscope_engine.scene.moments import Moment, moves_halves, with_halves_decoded
from kernelscope_engine.scene.plain.excerpt import Excerpt
from kernelscope_engine.tracing.cost.profiles import BANK_BYTES
from kernelscope_engine.tracing.findings.ordering import accesses_to
from kernelscope_engine.tracing.sites import Memory
from kernelscope_engine.tracing.spans import byte_offsets, grains_of
from kernelscope_engine.tracing.trace import Trace

_MOST_SHOWN_WHOLE = 4096  # elements; of more, only the rows that are touched
_MOST_CELLS = 1 << 15  # past this, scattered elements get shorter rows
_WIDEST_ROW = 128
_MOST_STRAYS = 8


class BufferView:
    def __init__(self, board: Board, shown: Excerpt, memory: Memory, banks: int = 0) -> None:
        trace, names = shown.trace, shown.trace.names_of(memory.name)
        self._is_unfinished = not shown.unfinished.isdisjoint(names)
        self.memory, self.dtype = memory, _cell_type(memory)
        self._banks = banks * (memory.space == "local" and self.dtype.itemsize == BANK_BYTES)
        self._events = events = trace.events[accesses_to(trace, memory.name).rows]
        self._size = size = memory.nbytes // self.dtype.itemsize
        self._bytes = np.zeros(memory.nbytes, np.uint8)  # as playback leaves them
        if memory.name in trace.before:
            self._bytes[:] = np.frombuffer(trace.before[memory.name].tobytes(), np.uint8)
        self._stored_earlier = self._catch_up(
            shown.earlier[np.isin(shown.earlier["buffer"], names)]
        )
        holds_halves = memory.space == "local" and self.dtype == np.uint16 and moves_halves(trace)
        self.values = self._bytes.view(np.float16 if holds_halves else self.dtype)
        touched = np.unique(byte_offsets(events) // self.dtype.itemsize)
        is_inside = (touched >= 0) & (touched < size)
        self.panel = board.add(self._grid(trace, touched[is_inside]))
        self.panels = [self.panel]
        self._cells: dict[int, int] = dict(
            zip(touched.tolist(), self.panel.cells_at(touched).tolist(), strict=True)
        )
        self._cells |= dict.fromkeys(touched[~is_inside].tolist(), NO_CELL)
        strays = touched[~is_inside]
        strays = np.sort(strays[np.argsort(abs(2 * strays - size), kind="stable")[:_MOST_STRAYS]])
        if len(strays):
            self.panels.append(board.add(self._outside(strays)))
            self._cells |= {at: self.panels[1].first + n for n, at in enumerate(strays.tolist())}

    def elements(self, moment: Moment) -> list[int]:
        """Those that an access touches, in the order of its bytes."""
        width, piece = self.dtype.itemsize, moment.site.size // max(moment.site.lanes, 1)
        spans = (range(at // width, (at + piece - 1) // width + 1) for at in moment.lane_offsets)
        return list(dict.fromkeys(element for each in spans for element in each))

    def cell(self, element: int) -> int:
        return self._cells[element]

    def holds(self, element: int) -> bool:
        return 0 <= element < self._size

    def apply(self, moment: Moment, raw: Array) -> None:
        """Puts an access's bytes in place."""
        piece = moment.site.size // max(moment.site.lanes, 1)
        for lane, at in enumerate(moment.lane_offsets):
            start, end = max(at, 0), min(at + piece, len(self._bytes))
            if start < end:
                self._bytes[start:end] = raw[lane * piece + start - at :][: end - start]

    def named(self, name: str, elements: Sequence[int]) -> str:
        first, last = elements[0], elements[-1]
        if self.dtype != self.memory.dtype:  # a struct's cells are its words
            per_struct = self.memory.dtype.itemsize // self.dtype.itemsize
            first, last = first // per_struct, last // per_struct
        elif self.memory.is_declared and first == last:
            return self.memory.element_name(first).replace("-", "−")
        where = f"{first} to {last}" if first < 0 and first != last else span(first, last)
        return f"{name}[{where}]".replace("-", "−")

    def _catch_up(self, stores: Array) -> Array:
        """Puts in place what earlier parts of the run stored, and gives those elements."""
        rows, offsets, within = grains_of(stores, 1)
        is_inside = (offsets >= 0) & (offsets < len(self._bytes))
        self._bytes[offsets[is_inside]] = stores["raw"][rows[is_inside], within[is_inside]]
        return np.unique(offsets[is_inside] // self.dtype.itemsize)

    def _grid(self, trace: Trace, touched: Array) -> Panel:
        memory, size = self.memory, self._size
        shape = memory.shape if self.dtype == memory.dtype else (prod(memory.shape), -1)
        shape = np.empty(size, "V0").reshape(shape).squeeze().shape
        is_matrix = len(shape) > 1 and shape[-1] <= _WIDEST_ROW
        columns = shape[-1] if is_matrix else _row_length(size)
        if self._banks:
            is_matrix, columns = False, self._banks
        while columns > 1 and len(np.unique(touched // columns)) * columns > _MOST_CELLS:
            is_matrix, columns = False, 1 << (columns - 1).bit_length() - 1
        rows, blocks = np.arange(-(-size // columns)), 1
        if size > _MOST_SHOWN_WHOLE:
            rows = np.unique(touched // columns) if len(touched) else rows[:1]
        elif is_matrix and shape[-2] > 1:
            blocks = prod(shape[:-2])
        addresses = (rows[:, None] * columns + np.arange(columns)).reshape(blocks, -1, columns)
        stores = self._events["is_store"]
        kinds = {trace.sites[number].kind for number in np.unique(self._events["site"])}
        starts_empty = memory.name not in trace.before or kinds == {"store"}
        values = self.values[addresses.clip(max=size - 1)].astype(float)
        roles = np.where(addresses < size, Role.EMPTY if starts_empty else Role.DATA, Role.ABSENT)
        roles[np.isin(addresses, self._stored_earlier)] = Role.DATA
        events = self._events[stores] if stores.any() else self._events
        is_decoded = self.values.dtype == np.float16
        moved = (with_halves_decoded(trace, events) if is_decoded else events)["value"]
        index = "{index}" if self.dtype == memory.dtype else "word {index}"
        hover = f"{memory.name}[{index}] = {{value}}\nbyte {{address}}"
        fields = {"index": Field("cell", addresses.ravel())}
        if self._banks:
            places = np.unravel_index(addresses.ravel().clip(max=size - 1), memory.shape)
            fields |= {f"i{axis}": Field("cell", each) for axis, each in enumerate(places)}
            cell = memory.name + "".join(f"[{{i{axis}}}]" for axis in range(len(places)))
            hover = (
                f"{cell} = {{value}}\nword {{index}}, in bank {{index}} mod {columns} = {{column}}"
            )
        return Panel(
            title=" = ".join(trace.names_of(memory.name)),
            note="unfinished, " * self._is_unfinished
            + f"{trace.say(memory.space)}, {times(memory.shape)}"
            + (", a column for each bank" if self._banks else "")
            + (", rows touched" if addresses.size < size else ""),
            weight=max(addresses.size, 8) ** 0.9 / (15 if self._banks else 40),
            values=np.where(roles == Role.DATA, values, np.nan),
            roles=roles,
            scale=value_range(moved, values[roles == Role.DATA]),
            block_labels=labels(range(blocks)) if blocks > 1 else (),
            row_labels=labels(rows[: len(rows) // blocks] * (1 if is_matrix else columns)),
            column_labels=labels(range(columns)),
            addresses=addresses,
            element_bytes=self.dtype.itemsize,
            hover={Role.DATA: hover},
            fields=fields,
        )

    def _outside(self, strays: Array) -> Panel:
        names = [self.named(self.memory.name, [each]) for each in strays.tolist()]
        about = f"{self.memory.name}[{{row}}] does not exist.\nA load gave 0; a store was dropped."
        return Panel(
            title=f"Outside {self.memory.name}",
            weight=len(strays) / 40,
            values=np.full((1, len(strays), 1), np.nan),
            roles=np.full((1, len(strays), 1), Role.POISON),
            row_labels=[name.partition("[")[2][:-1] for name in names],
            hover={Role.DATA: about},
        )


def _cell_type(memory: Memory) -> np.dtype[np.generic]:
    """A struct is shown as its fields if they have one type, and else as its bytes."""
    dtype = memory.dtype
    if not dtype.names:
        return dtype
    first, *others = {dtype[name].base for name in dtype.names}
    is_plain = not others and not first.names and repack_fields(dtype).itemsize == dtype.itemsize
    return first if is_plain else np.dtype(np.uint8)


def _row_length(size: int) -> int:
    return min(size, next((n for n in (8, 16, 32) if size <= n * n), 64)) if size > 16 else size
