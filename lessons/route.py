"""The way through the course, and where each kind of reader starts. Pages go by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kernelscope.view.controls import PageLink
from lessons.catalog import PAGES

HOME = "home"


@dataclass(frozen=True)
class Stop:
    name: str
    hook: str  # in words that need no lesson first


@dataclass(frozen=True)
class Leg:
    title: str
    about: str  # Markdown
    stops: tuple[Stop, ...]


READERS = (
    Leg(
        "Learning",
        "Start with the four words below, then take the lessons in order. Each ends with "
        "questions: predict, then open the answer.",
        (
            Stop("im2col", "Begin"),
            Stop("glossary", "Look up a word"),
            Stop("exercises", "Practise"),
        ),
    ),
    Leg(
        "Teaching",
        "Every picture has a link and exports to slides. `kernelscope --classroom` serves a class, "
        "and `docs/teaching.md` has a 50-minute plan.",
        (Stop("im2col", "Open with"), Stop("gemm", "Build to"), Stop("exercises", "End with")),
    ),
    Leg(
        "Engineering",
        "Find out whether your OpenCL device gives right answers and how fast, then record a "
        "kernel of your own.",
        (Stop("device", "Is it right?"), Stop("speed", "Is it fast?"), Stop("workbench", "Debug")),
    ),
)

COURSE = (
    Leg(
        "Build a convolution",
        "The main operation of an image network, a kernel at a time.",
        (
            Stop("im2col", "How does a sliding window become a row of a matrix?"),
            Stop("layouts", "Why rearrange two matrices before multiplying them?"),
            Stop("gemm", "How can 8 loaded numbers feed 16 multiplications?"),
            Stop("precision", "When do 4,096 ones add up to 2,048?"),
            Stop("convolution", "Where did this one output pixel come from?"),
        ),
    ),
    Leg(
        "Keep every lane busy",
        "How kernels are shaped to fit the hardware.",
        (
            Stop("concat", "Why does a plain copy need three different paths?"),
            Stop("conv3x3", "How do eight lanes get their neighbours with no more loads?"),
            Stop("binarization", "How do you choose without an if?"),
            Stop("speed", "What lies between the textbook kernel and a fast one?"),
        ),
    ),
    Leg(
        "Your turn",
        "The same recorder, on code that you change.",
        (
            Stop("workbench", "Edit a kernel or paste your own, and watch what it does."),
            Stop("exercises", "Find what is wrong with a kernel, and mend it."),
        ),
    ),
)


def page_named(name: str) -> PageLink | None:
    stem = "app" if name == HOME else name
    return next((page for page in PAGES if Path(page.script).stem == stem), None)


def with_pages(stops: Iterable[Stop]) -> list[tuple[Stop, PageLink]]:
    """Those that the catalog lists."""
    return [(stop, page) for stop in stops if (page := page_named(stop.name))]
