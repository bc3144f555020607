"""Follows each value of a copy kernel from its load, through registers, to its store.

Addresses and values come from the recording, and identities from the measured origins.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import listing, numbered_lanes
from kernelscope_engine.scene.flow import Effect, Flow, Side, lanes_that
from kernelscope_engine.scene.launch_panels import Registers, WorkItems
from kernelscope_engine.scene.model import NO_CELL, Mark, Outline, Role, Write, marks_over
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.tracing.record.origins import NOT_COPIED, Origins
from kernelscope_engine.tracing.trace import Trace

Held = dict[int, int]  # the origin of what each register cell holds and has not yet stored


class Window(NamedTuple):
    """A watch that says where a work-item reads. Its outline stays while the work-item runs."""

    watch: str
    place: Callable[[Moment], tuple[Mark, str]]


class Words(NamedTuple):
    tensor: str = "the image"
    filler: str = "padding"


class CopyFlow(Flow):
    """For a kernel that copies from `src` to `dst`."""

    def __init__(
        self,
        trace: Trace,
        moments: Sequence[Moment],
        origins: Origins,
        source: Side,
        target: Side,
        registers: Registers,
        work_items: WorkItems,
        window: Window | None = None,
        words: Words = Words(),  # noqa: B008 - immutable
    ) -> None:
        super().__init__(trace, {"src": source, "dst": target}, registers, work_items)
        self._window, self._words = window, words
        cells: Array = self.event_cells
        event_origins = origins.events[:, : cells.shape[1]]
        self._event_origins, self._watch_origins = event_origins.tolist(), origins.watches.tolist()
        self._loaded_names = {site.name for site in trace.sites if site.kind == "load"}
        self._loaded: dict[int, Held] = defaultdict(dict)  # by work-item
        self._gathered: dict[int, Held] = defaultdict(dict)

        came_from = source.panel.cells_at(event_origins)
        linked = trace.events["is_store"][:, None] & (cells != NO_CELL) & (came_from != NO_CELL)
        self.links = sorted({*zip(came_from[linked].tolist(), cells[linked].tolist(), strict=True)})
        self.play(moments)

    def load(self, moment: Moment) -> Effect:
        lanes, origins = self.registers.cells(moment), self._event_origins[moment.row]
        self._loaded[moment.item].update(zip(lanes, origins, strict=False))
        return super().load(moment)

    def watch(self, moment: Moment) -> Effect:
        if self._window and moment.site.name == self._window.watch:
            mark, caption = self._window.place(moment)
            self.lasting[moment.item] = [mark]
            return Effect([], [], caption)
        return (
            self._mask(moment) if moment.site.name in self._loaded_names else self._gather(moment)
        )

    def store(self, moment: Moment) -> Effect:
        held = self._gathered.get(moment.item) or self._loaded[moment.item]
        cells, writes = self.cells(moment), []
        for cell, value, origin in zip(
            cells, moment.values, self._event_origins[moment.row], strict=False
        ):
            lane = self._holder(held, origin, value)
            if lane != NO_CELL:
                role = self.latest[lane].role
                del held[lane]
            else:
                role = Role.CONSTANT if origin == NOT_COPIED else Role.DATA
            if cell != NO_CELL:
                writes.append(Write(cell, value, role, lane))
        marks = marks_over(Outline.STORE, self.sides["dst"].panel, cells)
        marks += self.registers.marks(Outline.STORE, [write.source for write in writes])
        if [write.role for write in writes] == [Role.CONSTANT]:
            what = f"the constant {writes[0].value:g}"
        else:
            what = f"{len(cells)} values at once" if len(cells) > 1 else "1 value"
        filled = lanes_that(writes, Role.PADDING, self._words.filler)
        return Effect(writes, marks, f"stores {what} to {self.place(moment)}{filled}.")

    def _mask(self, moment: Moment) -> Effect:
        """A variable that was loaded has some lanes replaced."""
        lanes, name, held = (
            self.registers.cells(moment),
            moment.site.name,
            self._loaded[moment.item],
        )
        writes, masked, repeated = [], [], []
        for number, (lane, value) in enumerate(zip(lanes, moment.values, strict=True)):
            origin = self._watch_origins[moment.row][number]
            if origin == NOT_COPIED:
                was_junk = lane in held and self.latest[lane].role == Role.POISON
                writes.append(Write(lane, value, Role.PADDING, lane if was_junk else NO_CELL))
                masked.append(number)
            elif held.get(lane) != origin:
                giver = self._holder(held, origin, value)
                role = self.latest[giver].role if giver != NO_CELL else Role.DATA
                writes.append(Write(lane, value, role, giver))
                repeated.append(number)
            held[lane] = origin
        tensor, filler = self._words
        if masked and len(lanes) == 1:
            caption = f"is outside {tensor}, so it sets {name} to the {filler}, {value:g}."
        elif masked:
            caption = (
                f"masks {numbered_lanes(masked)} of {name} with the {filler}, {writes[0].value:g}."
            )
        elif repeated:
            caption = f"overwrites {numbered_lanes(repeated)} of {name} with a lane that is inside."
        else:
            caption = f"keeps {name} as it is: all of it lies inside {tensor}."
        changed = [write.cell for write in writes] or lanes
        return Effect(writes, self.registers.marks(Outline.CHANGE, changed), caption)

    def _gather(self, moment: Moment) -> Effect:
        """A new variable is made from lanes of those that were loaded."""
        lanes, held = self.registers.cells(moment), self._loaded[moment.item]
        origins = self._watch_origins[moment.row][: len(lanes)]
        self._gathered[moment.item].update(zip(lanes, origins, strict=True))
        # One constant is like another, so which lane it came from cannot be measured.
        givers = [NO_CELL if o == NOT_COPIED else self._holder(held, o, 0) for o in origins]
        roles = [Role.PADDING if each == NO_CELL else self.latest[each].role for each in givers]
        places = [self.registers.name_and_lane(each) for each in givers if each != NO_CELL]
        if places:
            names, numbers = (dict.fromkeys(part) for part in zip(*places, strict=True))
            caption = f"gathers {numbered_lanes(list(numbers))} of {listing(names)} into"
        else:
            caption = f"has only {self._words.filler} to gather into"
        return self.set_lanes(moment, lanes, roles, f"{caption} {moment.site.name}.", givers)

    def _holder(self, held: Held, origin: int, value: float) -> int:
        """The first register cell that has this element, or this constant."""
        for cell, each in held.items():
            if each == origin and (origin != NOT_COPIED or self.latest[cell].value == value):
                return cell
        return NO_CELL
