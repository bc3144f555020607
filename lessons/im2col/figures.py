"""The lesson's figure for a computer with no device."""

from matplotlib.figure import Figure

from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import Theme
from lessons.im2col.experiment import pose
from lessons.im2col.settings import Settings


def numpy_alone(settings: Settings, theme: Theme) -> Figure:
    problem = pose(settings)
    matrices = {"Input": problem.x, "NumPy's matrix": problem.reference()}
    return side_by_side(matrices, theme, picture=settings.is_picture)
