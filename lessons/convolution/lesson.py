"""The convolution lesson, as its page sees it."""

import numpy as np
from matplotlib.figure import Figure

from kernelscope_engine.device.info import Device
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons._kit.lesson import Lesson, Showing
from lessons.convolution import prose
from lessons.convolution.call import call_of
from lessons.convolution.experiment import Experiment, carry_out, pose
from lessons.convolution.scene import build_scene
from lessons.convolution.settings import PRESETS, SECTIONS, Settings
from lessons.convolution.story import story
from ops.convolution import convolve_with
from ops.matrices.reference import float_reference
from ops.unfold.reference import col2im_reference, im2col_reference


def perform(settings: Settings, device: Device) -> Showing[Experiment]:
    experiment = carry_out(pose(settings), device)
    return Showing(experiment, experiment.run, build_scene(experiment))


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    problem = pose(settings)
    x, w, *bias = problem.arrays.values()
    weights = np.vstack([w.reshape(len(w), -1).T, *bias])
    output = convolve_with(x, weights, problem.spec, np.matmul)
    return side_by_side({"Picture": x, "NumPy's output": output}, theme, picture=True)


LESSON = Lesson(
    name="Convolution",
    title=prose.TITLE,
    aim=prose.AIM,
    defaults=Settings(),
    sections=SECTIONS,
    presets=PRESETS,
    perform=perform,
    story=story,
    call=call_of,
    numpy_alone=numpy_alone,
    references=[convolve_with, im2col_reference, float_reference, col2im_reference],
)
