"""What a lesson gives its page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from matplotlib.figure import Figure

from kernelscope.device.info import Device
from kernelscope.running import Run
from kernelscope.view.controls import Section
from kernelscope.view.palette import Theme
from kernelscope.view.scene import Scene

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")
Experiment = TypeVar("Experiment")


@dataclass(frozen=True)
class Showing(Generic[Experiment]):
    experiment: Experiment  # whatever the lesson's prose and figures need
    run: Run
    scene: Scene
    note: str = ""  # beside the verdict


@dataclass(frozen=True, kw_only=True)
class Lesson(Generic[Settings, Experiment]):
    name: str
    title: str
    aim: str
    defaults: Settings
    sections: Sequence[Section]
    presets: Mapping[str, Settings]
    perform: Callable[[Settings, Device], Showing[Experiment]]
    numpy_alone: Callable[[Settings, Theme], Figure]  # for a computer with no device
    references: Sequence[Callable[..., Any]]  # the NumPy code to show
