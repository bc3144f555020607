"""What the exports are made from."""

from collections.abc import Callable
from dataclasses import dataclass

from kernelscope.view.scene import Scene


@dataclass(frozen=True)
class Material:
    """Cheap to make: the functions are called only when their file is asked for."""

    name: str  # the files' stem
    title: str  # plain text, as the note is
    scene: Scene
    note: str = ""
    arrays: Callable[[], bytes] | None = None  # an .npz file
    notebook: Callable[[], bytes] | None = None
