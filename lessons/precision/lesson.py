"""The precision lesson, as its page sees it."""

import numpy as np
from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing, Stages
from lessons.precision import prose
from lessons.precision.call import call_of
from lessons.precision.experiment import Experiment, carry_out
from lessons.precision.formats import real_operands
from lessons.precision.scene import build_scene
from lessons.precision.settings import FORMATS, PRESETS, SECTIONS, USUAL_FORMAT, Settings
from lessons.precision.story import story
from ops.matrices.reference import fixed_reference, float_reference, u8_reference


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    name = settings.stage if settings.stage in FORMATS else USUAL_FORMAT
    experiment = carry_out(settings, name, device)
    strip = Stages(FORMATS, name, USUAL_FORMAT, "Format", prose.reach(experiment.coded.out))
    with np.errstate(invalid="ignore"):  # sums may be infinite
        scene = build_scene(experiment)
    return Showing(experiment, experiment.run, scene, prose.overflow_note(experiment), strip)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    a, b = real_operands(settings)
    halves = float_reference(a.astype(np.float16), b.astype(np.float16), None, 1, 0)
    return side_by_side({"NumPy in float64": a @ b, "From and to f16": halves}, theme)


LESSON = Lesson(
    name="Precision",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[float_reference, fixed_reference, u8_reference],
)
