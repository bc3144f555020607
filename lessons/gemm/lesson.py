"""The GEMM lesson, as its page sees it."""

from matplotlib.figure import Figure

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing, launch_strip
from lessons._kit.matrices.product_scene import product_scene
from lessons._kit.matrices.reshape_scene import reshape_scene
from lessons._kit.matrices.sum_scene import sum_scene
from lessons._kit.recorded_range import recorded_note
from lessons.gemm import prose
from lessons.gemm.call import call_of
from lessons.gemm.experiment import (
    MULTIPLY_STAGE,
    Experiment,
    carry_out,
    element_for,
    pose,
    stages_of,
)
from lessons.gemm.settings import BIAS, LOCAL, PRESETS, SECTIONS, Settings
from lessons.gemm.story import story
from ops.matrices import reference
from ops.matrices.product import Product


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    names = stages_of(settings)
    usual = MULTIPLY_STAGE if MULTIPLY_STAGE in names else names[0]
    stage = settings.stage if settings.stage in names else usual
    experiment = carry_out(settings, stage, device)
    strip = launch_strip(experiment.run, names, stage, usual)
    scene, note = _scene(experiment, stage), recorded_note(experiment.trace)
    return Showing(experiment, experiment.run, scene, note, strip)


def _scene(experiment: Experiment, stage: str) -> Scene:
    s, trace = experiment.settings, experiment.trace
    if stage != MULTIPLY_STAGE:
        return (sum_scene if "add" in stage else reshape_scene)(trace, s.sub_group)
    if s.is_u8:
        return product_scene(trace, s.sub_group, "offsets, multiplies, shifts and ")
    return product_scene(trace, s.sub_group, "scales by alpha and " * (s.scales and s.alpha != 1))


def _in_numpy(s: Settings) -> Array:
    call, element = pose(s), element_for(s)
    if s.operation == BIAS:
        return reference.add_bias_reference(**call.arrays, element=element)
    if s.operation == LOCAL:
        return reference.locally_connected_reference(**call.arrays)
    if s.is_u8:
        return reference.u8_reference(call.arrays["a"], call.arrays["b"], **call.options)
    return Product(element, s.accumulate, s.variant, s.alpha, s.beta).reference(**call.arrays)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    return side_by_side(
        {"A": pose(settings).arrays["a"], "NumPy's result": _in_numpy(settings)}, theme
    )


LESSON = Lesson(
    name="GEMM",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[
        reference.float_reference,
        reference.fixed_reference,
        reference.u8_reference,
        reference.add_bias_reference,
        reference.locally_connected_reference,
    ],
)
