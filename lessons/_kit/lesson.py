"""What a lesson gives its page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from matplotlib.figure import Figure

from kernelscope_engine.base.words import times
from kernelscope_engine.device.info import Device
from kernelscope_engine.run.result import Run
from kernelscope_engine.scene.model import Scene
from kernelscope_engine.scene.palette import Theme
from lessons._kit.blocks import Block
from lessons._kit.call import Call
from lessons._kit.controls import Section

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")
Experiment = TypeVar("Experiment")
STAGE = "stage"


@dataclass(frozen=True)
class Stages:
    """A strip above the player. It sets the field `stage` of the lesson's settings."""

    names: Sequence[str]  # they appear in URLs, so they never change
    shown: str
    usual: str  # shown unless another is asked for
    label: str
    detail: str = ""


def launch_strip(run: Run, names: Sequence[str], shown: str, usual: str) -> Stages:
    """A stage for each of the run's launches."""
    launch = dict(zip(names, run.launches, strict=True))[shown]
    detail = f"{launch.kernel}: {times(launch.global_size)} work-items"
    return Stages(names, shown, usual, "Launches, in order", detail)


@dataclass(frozen=True)
class Showing(Generic[Experiment]):
    experiment: Experiment  # whatever the lesson's prose and figures need
    run: Run
    scene: Scene
    note: str = ""  # beside the verdict
    stages: Stages | None = None


@dataclass(frozen=True, kw_only=True)
class Lesson(Generic[Settings, Experiment]):
    name: str
    title: str
    aim: str
    defaults: Settings
    sections: Sequence[Section]
    presets: Mapping[str, Settings]
    perform: Callable[[Settings, Device], Showing[Experiment]]
    story: Callable[[Showing[Experiment]], Iterable[Block]]  # all that is said below the player
    call: Callable[[Experiment], Call]  # repeats the run, for scripts and notebooks
    numpy_alone: Callable[[Settings, Theme], Figure]  # for a computer with no device
    references: Sequence[Callable[..., Any]]  # the NumPy code to show
