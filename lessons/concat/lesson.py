"""The concat lesson, as its page sees it."""

from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing
from lessons.concat import prose
from lessons.concat.call import call_of
from lessons.concat.experiment import Experiment, carry_out, inputs_for
from lessons.concat.scene import build_scene
from lessons.concat.settings import PRESETS, SECTIONS, Settings
from lessons.concat.story import story
from ops.lanes.reference import concat_reference


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    experiment = carry_out(settings, device)
    return Showing(experiment, experiment.run, build_scene(experiment))


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    joined = concat_reference(inputs_for(settings), settings.activation, settings.slope)
    return side_by_side({"NumPy's output, a row for each batch item": joined[..., 0, 0]}, theme)


LESSON = Lesson(
    name="concat",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[concat_reference],
)
