"""What the exports are made from."""

from collections.abc import Callable
from dataclasses import dataclass

from kernelscope_engine.base.checks import whole_number
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.scene.model import Scene, Track
from lessons._kit.address import complaint, one_of

FILE_VERSION = 1


@dataclass(frozen=True)
class Material:
    """Cheap to make: the functions are called only when their file is asked for."""

    name: str  # the files' stem
    title: str  # plain text, as the note is
    scene: Scene
    note: str = ""
    arrays: Callable[[], bytes] | None = None  # an .npz file
    notebook: Callable[[], bytes] | None = None


@dataclass(frozen=True)
class Position:
    track: Track
    done: int  # steps

    def __str__(self) -> str:
        return f"{self.track.name} {self.done:,} / {len(self.track.steps):,}"


def position_in(scene: Scene, by: str | None = None, step: int | None = None) -> Position:
    """With no `step`, it is where the player opens, and on another track the same moment."""
    first, names = scene.tracks[0], [track.name for track in scene.tracks]
    tracks = {track.name.lower(): track for track in scene.tracks}
    if by is not None and by.lower() not in tracks:
        raise InputError(complaint("by", by, one_of(names)))
    track = first if by is None else tracks[by.lower()]
    if step is not None:
        return Position(track, whole_number("step", step, 0, len(track.steps)))
    opening = min(scene.opening, len(first.steps))
    if track is first or not opening:
        return Position(track, opening)
    latest = list(first.steps[opening - 1].actions[-1:])
    holding = (n for n, each in enumerate(track.steps, 1) if set(latest) & set(each.actions))
    return Position(track, next(holding, 0))
