"""The speed lesson, as its page sees it."""

from dataclasses import dataclass

from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.controls import Choice, Section
from lessons._kit.lesson import Lesson, Showing, Stages
from lessons.speed import prose
from lessons.speed.call import call_of
from lessons.speed.rungs import RUNGS, Recording, operands, record_rung
from lessons.speed.scene import rung_scene
from lessons.speed.story import story
from ops.matrices.reference import float_reference

USUAL_RUNG = "local"


@dataclass(frozen=True)
class Settings:
    k: int = 16
    stage: str = ""


def perform(settings: Settings, device: Device) -> Showing[Recording]:
    name = settings.stage if settings.stage in RUNGS else USUAL_RUNG
    recording = record_rung(name, settings.k, device)
    strip = Stages(list(RUNGS), name, USUAL_RUNG, "Rung", recording.rung.idea.lower())
    return Showing(recording, recording.run, rung_scene(recording), stages=strip)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    a, b = operands(RUNGS[USUAL_RUNG], settings.k)
    return side_by_side(
        {"A": a, "B": b, "NumPy's product": float_reference(a, b, None, 1, 0)}, theme
    )


LESSON = Lesson(
    name="Speed",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=[
        Section("The recorded product", [[Choice("k", "K: terms in each sum", (16, 32))]], True)
    ],
    presets={"Short sums": Settings(), "Longer sums": Settings(k=32)},
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[float_reference],
)
