"""The lesson's static figures."""

from matplotlib.figure import Figure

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


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    problem = pose(settings)
    matrices = {"Input": problem.x, "NumPy's matrix": problem.reference()}
    return side_by_side(matrices, theme, picture=settings.is_picture)
