"""What a lesson says below its player, as plain data. The app and the static site both show it."""

from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.figure import Figure

from kernelscope_engine.run.result import Run
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.scene.palette import Theme


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Prose:
    markdown: str  # ours, never a user's


@dataclass(frozen=True)
class Aside:
    text: str  # plain text, in small print


@dataclass(frozen=True)
class Picture:
    make: Callable[[Theme], Figure]
    description: str  # for readers who cannot see it


@dataclass(frozen=True)
class Verdict:
    run: Run


@dataclass(frozen=True)
class Playing:
    """A second, smaller player."""

    scene: Scene
    tallest: int


@dataclass(frozen=True)
class Question:
    """The reader predicts, and then opens the answer. Both are Markdown."""

    ask: str
    answer: str


Block = Heading | Prose | Aside | Picture | Verdict | Playing | Question
