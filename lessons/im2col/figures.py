"""The lesson's static figures."""

from matplotlib.figure import Figure

from kernelscope.checks import Array
from kernelscope.running import differing_bits
from kernelscope.view.figures import counts_and_sizes, side_by_side
from kernelscope.view.palette import Theme
from kernelscope.words import byte_size
from lessons.im2col.experiment import Experiment, pose
from lessons.im2col.settings import Settings


def copies_and_memory(experiment: Experiment, theme: Theme) -> Figure:
    copies = experiment.problem.plan.layout.cells(experiment.copies)
    sizes = {"Input": experiment.problem.x.nbytes, "Matrix": experiment.run.output.nbytes}
    bars = {f"{name}: {byte_size(size)}": size for name, size in sizes.items()}
    title = "Copies of each input cell" + (", channel 0" if len(copies) > 1 else "")
    return counts_and_sizes(title, copies[0], bars, "Memory", theme)


def device_and_numpy(experiment: Experiment, theme: Theme) -> Figure:
    output, reference = _rows(experiment.run.output), _rows(experiment.run.reference)
    is_picture = experiment.problem.settings.data == "picture"
    matrices = {"Device": output, "NumPy": reference}
    return side_by_side(matrices, theme, differing_bits(output, reference), is_picture)


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    problem = pose(settings)
    matrices = {"Input": _rows(problem.x), "NumPy's matrix": _rows(problem.reference())}
    return side_by_side(matrices, theme, picture=settings.data == "picture")


def _rows(tensor: Array) -> Array:
    return tensor.reshape(-1, tensor.shape[-1])
