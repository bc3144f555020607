"""The conv3x3 lesson, as its page sees it."""

from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing
from lessons._kit.recorded_range import recorded_note
from lessons.conv3x3 import prose
from lessons.conv3x3.call import call_of
from lessons.conv3x3.experiment import Experiment, carry_out, tensors
from lessons.conv3x3.scene import build_scene
from lessons.conv3x3.settings import PRESETS, SECTIONS, Settings
from lessons.conv3x3.story import story
from ops.lanes.halves import F16
from ops.lanes.reference import conv3x3_reference, correlate
from ops.unfold.spec import checked_geometry


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    experiment = carry_out(settings, device)
    note = recorded_note(experiment.trace)
    return Showing(experiment, experiment.run, build_scene(experiment), note)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    x, w = tensors(settings)
    spec = checked_geometry(x.shape, 3, settings.stride, settings.padding, 1, False, F16)
    output = conv3x3_reference(x, w, settings.stride, spec.padding)
    return side_by_side({"Input": x, "NumPy's output": output}, theme)


LESSON = Lesson(
    name="conv3x3",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[conv3x3_reference, correlate],
)
