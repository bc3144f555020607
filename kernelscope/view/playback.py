"""What a scene shows after so many steps. player/playback.js does the same in the browser."""

from dataclasses import dataclass

import numpy as np

from kernelscope.checks import Array, whole_number
from kernelscope.view.scene import Action, Mark, Panel, Scene, Step, Track


@dataclass(frozen=True)
class State:
    values: Array  # by cell
    roles: Array
    step: Step | None  # the last one done
    actions: list[Action]

    @property
    def marks(self) -> list[Mark]:
        return list(dict.fromkeys(mark for action in self.actions for mark in action.marks))

    def of(self, panel: Panel) -> tuple[Array, Array]:
        cells = slice(panel.first, panel.first + panel.values.size)
        return self.values[cells].reshape(panel.shape), self.roles[cells].reshape(panel.shape)


def state_after(scene: Scene, track: Track, done: int) -> State:
    steps = track.steps[: whole_number("step", done, 0, len(track.steps))]
    values = np.concatenate([panel.values.ravel() for panel in scene.panels], dtype=float)
    roles = np.concatenate([panel.roles.ravel() for panel in scene.panels])
    actions: list[Action] = []
    for step in steps:
        actions = [scene.actions[index] for index in step.actions]
        for write in (write for action in actions for write in action.writes):
            values[write.cell], roles[write.cell] = write.value, write.role
    return State(values, roles, steps[-1] if steps else None, actions)
