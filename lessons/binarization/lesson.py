"""The binarization lesson, as its page sees it."""

from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing, Stages
from lessons._kit.recorded_range import recorded_note
from lessons.binarization import prose
from lessons.binarization.call import call_of
from lessons.binarization.experiment import Experiment, carry_out, input_for, thresholds
from lessons.binarization.scene import build_scene
from lessons.binarization.settings import (
    COMPARISONS,
    PRESETS,
    SECTIONS,
    USUAL_COMPARISON,
    Settings,
)
from lessons.binarization.story import story
from ops.lanes.reference import binarize_reference


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    name = settings.stage if settings.stage in COMPARISONS else USUAL_COMPARISON
    experiment = carry_out(settings, name, device)
    detail = prose.COMPARISON_DETAILS[COMPARISONS[name]]
    strip = Stages(list(COMPARISONS), name, USUAL_COMPARISON, "Compare as", detail)
    note = recorded_note(experiment.trace)
    return Showing(experiment, experiment.run, build_scene(experiment), note, strip)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    x = input_for(settings)
    output = binarize_reference(x, thresholds(settings), settings.switch_out)
    return side_by_side({"Input": x, "NumPy's output": output}, theme)


LESSON = Lesson(
    name="Binarization",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[binarize_reference],
)
