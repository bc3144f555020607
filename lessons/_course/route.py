"""The way through the course, and where each kind of reader starts. Pages go by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lessons._course.catalog import LESSONS, PAGES
from lessons._kit.controls import PageLink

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
        "For a student",
        "Read the first words below, then take the lessons in order. Each ends with questions: "
        "predict, then open the answer.",
        (
            Stop("im2col", "Begin lesson 1"),
            Stop("glossary", "Look up a word"),
            Stop("exercises", "Test yourself"),
        ),
    ),
    Leg(
        "For a lecturer",
        "Every step has a link, and exports to slides. `kernelscope --classroom` serves a class, "
        "and `docs/teaching.md` plans 50 minutes.",
        (
            Stop("convolution", "Open with a picture"),
            Stop("gemm", "Build up to the multiply"),
            Stop("exercises", "Set the class to work"),
        ),
    ),
    Leg(
        "For an engineer",
        "Find out whether your OpenCL device gives right answers, and how fast. Then record a "
        "kernel of your own.",
        (
            Stop("device", "Check this device"),
            Stop("speed", "Time it"),
            Stop("workbench", "Record your kernel"),
        ),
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
            Stop("conv3x3", "How do you filter eight pixels at once, straight from the image?"),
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


def label_of(name: str) -> str:
    page = page_named(name)
    return page.label if page else name.capitalize()


def with_pages(stops: Iterable[Stop]) -> list[tuple[Stop, PageLink]]:
    """Those that the catalog lists."""
    return [(stop, page) for stop in stops if (page := page_named(stop.name))]


def numbered(page: PageLink) -> str:
    return f"{LESSONS.index(page) + 1}. {page.label}" if page in LESSONS else page.label
