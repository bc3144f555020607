"""A lesson's run as material for the exports."""

from typing import Any

from kernelscope.export.material import Material
from kernelscope.view.lesson import Lesson, Showing
from lessons.catalog import LESSONS, NAMES


def material_of(lesson: Lesson[Any, Any], settings: Any, showing: Showing[Any]) -> Material:
    name = NAMES[[page.label for page in LESSONS].index(lesson.name)]
    return Material(name, lesson.title, showing.scene, f"Recorded on {showing.run.device}.")
