"""The im2col lesson, as its page sees it."""

from kernelscope_engine.device.info import Device
from lessons._kit.lesson import Lesson, Showing
from lessons._kit.recorded_range import recorded_note
from lessons.im2col import figures, prose
from lessons.im2col.call import call_of
from lessons.im2col.experiment import Experiment, carry_out, pose
from lessons.im2col.scene import build_scene
from lessons.im2col.settings import PRESETS, SECTIONS, Settings
from lessons.im2col.story import story
from ops.unfold.reference import im2col_reference


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    experiment = carry_out(pose(settings), device)
    note = recorded_note(experiment.trace)
    return Showing(experiment, experiment.run, build_scene(experiment), note)


LESSON = Lesson(
    name="im2col",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=figures.numpy_alone,
    references=[im2col_reference],
)
