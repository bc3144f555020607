"""What the speed lesson says below its player."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial

from kernelscope_engine.device.info import Device
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Aside, Block, Picture
from lessons._kit.lesson import Showing
from lessons._kit.measurements import saved_h100
from lessons._kit.story import Folded, passage, quiz
from lessons.speed import figures, prose
from lessons.speed.questions import questions
from lessons.speed.rungs import RUNGS, Recording, count_all

_count_all = lru_cache(maxsize=16)(count_all)


def saved_reports(device: Device) -> figures.Shown:
    return [("Saved H100", saved_h100())]


def story(
    showing: Showing[Recording],
    reports: Callable[[Device], figures.Shown] = saved_reports,
    kept: Mapping[str, str] | None = None,
) -> Iterator[Block]:
    """The app passes `reports` that can measure, and the URL parameters that links should keep."""
    yield from terms_for("speed")
    counts = _count_all(len(showing.experiment.b), showing.run.device)
    yield from passage("What each idea changed", prose.the_rungs(counts, kept or {}))

    yield from passage("Time them", prose.METHOD)
    shown = reports(showing.run.device)
    for label, report in shown:
        yield Aside(f"{label}: {report.device}, beside NumPy on that computer's processor.")
    if shown:
        reuse = {RUNGS[name].variant: next(iter(its.values())) for name, its in counts.items()}
        yield from _timings(shown, reuse)
    yield from quiz(questions(showing))


def _timings(shown: figures.Shown, reuse: dict[str, float]) -> Iterator[Block]:
    for family, (title, about) in prose.FAMILIES.items():
        summaries = [prose.summary(*each, family) for each in shown]
        yield from passage(title, " ".join([about, *summaries]))
        figure = partial(figures.against_numpy, shown, family)
        yield Picture(figure, "How many times as fast as NumPy each kernel is")

    yield from passage("The roofline", prose.ROOFLINE)
    figure = partial(figures.roofline, shown, reuse)
    yield Picture(figure, "Each kernel's rate, against its operations for each byte")

    about = "A build is paid once, and is next to nothing if the kernel was already loaded."
    yield from passage("Build, transfer and kernel time", about)
    for label, report in shown:
        yield Folded(prose.table(report), label)
