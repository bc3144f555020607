"""What a scene shows after so many steps. player/playback.js does the same in the browser."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array, whole_number
from kernelscope_engine.scene.model import NO_CELL, Action, Mark, Outline, Panel, Scene, Step, Track


@dataclass(frozen=True)
class State:
    values: Array  # by cell
    roles: Array
    step: Step | None  # the last one done
    actions: list[Action]

    @property
    def marks(self) -> list[Mark]:
        return marks_of(self.actions)

    @property
    def moves(self) -> dict[int, int]:
        """Each cell that the step wrote, and where its value came from, or NO_CELL.

        A value that passes through a register within one step makes one journey, not two.
        """
        sources: dict[int, int] = {}
        passed_through = set()
        for write in (write for action in self.actions for write in action.writes):
            if write.source in sources and write.source != write.cell:
                passed_through.add(write.source)
            sources[write.cell] = sources.get(write.source, write.source)
        return {
            cell: NO_CELL if cell in passed_through or cell == source else source
            for cell, source in sources.items()
        }

    def of(self, panel: Panel) -> tuple[Array, Array]:
        cells = slice(panel.first, panel.first + panel.values.size)
        return self.values[cells].reshape(panel.shape), self.roles[cells].reshape(panel.shape)


def state_after(scene: Scene, track: Track, done: int) -> State:
    steps = track.steps[: whole_number("step", done, 0, len(track.steps))]
    values = np.concatenate([panel.values.ravel() for panel in scene.panels], dtype=float)
    roles = np.concatenate([panel.roles.ravel() for panel in scene.panels])
    last = {w.cell: w for step in steps for i in step.actions for w in scene.actions[i].writes}
    values[list(last)] = [write.value for write in last.values()]
    roles[list(last)] = [write.role for write in last.values()]
    return State(values, roles, steps[-1] if steps else None, actions_of(scene, track, done))


def actions_of(scene: Scene, track: Track, step: int) -> list[Action]:
    """Steps count from 1."""
    if not 1 <= step <= len(track.steps):
        return []
    return [scene.actions[index] for index in track.steps[step - 1].actions]


def marks_of(actions: Sequence[Action]) -> list[Mark]:
    return list(dict.fromkeys(mark for action in actions for mark in action.marks))


def outlines_on(panel: Panel, marks: Sequence[Mark]) -> list[Mark]:
    """The panel's marks, with one outline for those that lie side by side or one under another."""
    own = [mark for mark in marks if panel.holds(mark.cell)]
    return _joined(panel, _joined(panel, own, downwards=False), downwards=True)


def _joined(panel: Panel, marks: list[Mark], downwards: bool) -> list[Mark]:
    whole: list[Mark] = []
    continued_by: dict[tuple[Outline, int, int], int] = {}
    for mark in sorted(marks, key=lambda each: each.cell):
        _, row, column = panel.position(mark.cell)
        kind = mark.outline, mark.columns if downwards else mark.rows
        may_join = mark.outline != Outline.WINDOW and (row if downwards else column) > 0
        index = continued_by.get((*kind, mark.cell), len(whole)) if may_join else len(whole)
        if index == len(whole):
            whole.append(mark)
        elif downwards:
            whole[index] = whole[index]._replace(rows=whole[index].rows + mark.rows)
        else:
            whole[index] = whole[index]._replace(columns=whole[index].columns + mark.columns)
        reach = mark.rows * panel.shape[2] if downwards else mark.columns
        continued_by[*kind, mark.cell + reach] = index
    return whole
