"""One launch for each input, played one after another into the same output."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kernelscope_engine.base.words import count, listing, span
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.facts import launch_facts
from kernelscope_engine.scene.model import (
    Action,
    Board,
    Fact,
    Mark,
    Outline,
    Scene,
    Step,
    Track,
    Write,
    marks_over,
)
from kernelscope_engine.scene.moments import Moment, moments_of
from kernelscope_engine.scene.tracks import Tracks
from kernelscope_engine.tracing.analysis.cost import SEGMENT_BYTES
from kernelscope_engine.tracing.trace import Trace
from lessons.concat.experiment import Experiment
from lessons.concat.panels import HEAD_ROW, Panels, add_panels
from lessons.concat.paths import BLOCK, HEAD, ROLES, Group, paths_of
from ops.lanes.concat import LANES


class _Launch:
    """The actions of one input's launch. `first_group` is its first row among all work-groups."""

    def __init__(self, panels: Panels, index: int, trace: Trace, first_group: int) -> None:
        self._panels, self._source, self._first_group = panels, panels.inputs[index], first_group
        self.moments = [each for each in moments_of(trace) if each.site.kind != "watch"]
        self._paths, self._turns = paths_of(trace).tolist(), trace.events["iteration"].tolist()
        self._last = {moment.item: moment.order for moment in self.moments}
        self._loaded_from: dict[int, int] = {}  # by register cell
        self.links: list[tuple[int, int]] = []
        self.actions = [self._action(moment) for moment in self.moments]

    def caption(self, members: Sequence[int]) -> str:
        """For accesses that run in lock-step."""
        moments = [self.moments[index] for index in members]
        first, path = moments[0], self._paths[moments[0].row]
        elements = sorted(element for each in moments for element in self._elements(each))
        verb = "loads" if first.site.kind == "load" else "stores"
        segments = len(
            {offset // SEGMENT_BYTES for each in moments for offset in each.lane_offsets}
        )
        if len(moments) == 1 or elements[-1] - elements[0] >= len(elements):
            more = ", …" if len(elements) > 3 else ""
            which = ", ".join(map(str, elements[:3])) + more
        else:
            which = span(elements[0], elements[-1])
        what = f"{verb} {first.buffer}[{which}]"
        if len(moments) == 1:
            return f"{path}: lane {first.lane} {what}."
        how = "in one block access" if first.site.lanes > 1 else f"on {len(moments)} lanes"
        return f"{path}: {what} {how}, touching {count(segments, 'segment')}."

    def _elements(self, moment: Moment) -> list[int]:
        return [offset // self._source.element_bytes for offset in moment.lane_offsets]

    def _action(self, moment: Moment) -> Action:
        p, path, owner = self._panels, self._paths[moment.row], self._first_group + moment.group
        row = HEAD_ROW if path == HEAD else 1 + self._turns[moment.row]
        lanes = [p.registers.cell(owner, row + j, moment.lane) for j in range(len(moment.values))]
        is_load = moment.site.kind == "load"
        panel, outline = (self._source, Outline.LOAD) if is_load else (p.output, Outline.STORE)
        cells = [panel.first + element for element in self._elements(moment)]
        if is_load:
            self._loaded_from.update(zip(lanes, cells, strict=True))
        else:
            self.links += zip(map(self._loaded_from.__getitem__, lanes), cells, strict=True)
        targets, sources = (lanes, cells) if is_load else (cells, lanes)
        writes = list(map(Write, targets, moment.values, [ROLES[path]] * len(lanes), sources))
        own = p.groups.cell(0, owner, moment.lane)
        if self._last[moment.item] == moment.order:
            writes.append(Write(own, np.nan, ROLES[path]))
        marks = marks_over(outline, panel, cells) + marks_over(outline, p.registers, lanes)
        marks.append(Mark(Outline.RUNNING, own))
        return Action(writes, marks, moment.site.file, moment.site.line, owner)


def build_scene(e: Experiment) -> Scene:
    board = Board()
    panels = add_panels(board, e)
    actions, links, first_group = list[Action](), [], 0
    in_step, alone = list[Step](), list[Step]()
    by_owner: dict[int, list[int]] = defaultdict(list)
    for index, trace in enumerate(e.traces):
        launch, start = _Launch(panels, index, trace, first_group), len(actions)
        actions += launch.actions
        links += launch.links
        first_group += trace.group_count
        steps = Tracks(trace, launch.moments).lock_step(LANES).steps
        singles = [[number] for number in range(len(launch.actions))]
        for track, parts in ((in_step, [step.actions for step in steps]), (alone, singles)):
            for members in parts:
                who = _who(e.groups[launch.actions[members[0]].owner], e) + ","
                track.append(Step([start + each for each in members], who, launch.caption(members)))
    for number, action in enumerate(actions):
        by_owner[action.owner].append(number)
    whole = [Step(own, _who(e.groups[n], e), _summary(e.groups[n])) for n, own in by_owner.items()]

    inputs, output, registers, groups = panels
    stored = sum(group.stored.get(BLOCK, 0) for group in e.groups)
    return Scene(
        description="The inputs, a sub-group's registers, and the output in rows of 16.",
        panels=board.panels,
        boxes=arrange(
            beside(above(*inputs, groups), above(registers, output)),
            beside(above(*inputs), above(registers, groups), output),
            above(beside(*inputs, output), beside(registers, groups)),
        ),
        actions=actions,
        tracks=[
            Track("Lock-step", "The 16 lanes run each line together", in_step),
            Track("Access", "One lane's load or store at a time", alone),
            Track("Group", "All that one work-group does", whole),
        ],
        sources=e.traces[0].program.files,
        links=np.array(links),
        facts=[*launch_facts(*e.traces), Fact("in blocks", 100 * stored / e.run.output.size, "%")],
        opening=_opening(in_step),
    )


def _who(group: Group, e: Experiment) -> str:
    item = f", batch item {group.batch_item}" if e.settings.batch > 1 else ""
    return f"Input {group.input}{item}, group {group.g}"


def _summary(group: Group) -> str:
    parts = listing(f"a {path} of {amount}" for path, amount in group.stored.items())
    return (
        f"has a = {group.a} and moves {parts} on {count(group.busy_lanes, 'lane')}; "
        f"{count(group.segments[0], 'segment')} read, {group.segments[1]} written."
    )


def _opening(steps: Sequence[Step]) -> int:
    """The last store of a block, if there is one."""
    blocks = [n for n, step in enumerate(steps, start=1) if step.caption.startswith(BLOCK)]
    return blocks[-1] if blocks else len(steps)
