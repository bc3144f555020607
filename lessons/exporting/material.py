"""A lesson's run as material for the exports."""

from typing import Any
from urllib.parse import urlencode

from kernelscope.data import own_parameters
from kernelscope.export.call import Call, npz
from kernelscope.export.material import Material
from kernelscope.export.notebook import notebook
from kernelscope.view.address import to_parameters
from kernelscope.view.lesson import Lesson, Showing
from lessons.catalog import LESSONS, NAMES


def material_of(lesson: Lesson[Any, Any], settings: Any, showing: Showing[Any]) -> Material:
    name, run = NAMES[[page.label for page in LESSONS].index(lesson.name)], showing.run

    def call() -> Call:
        from lessons.exporting.calls import call_of  # it imports every lesson

        return call_of(name, showing)

    def as_notebook() -> bytes:
        parameters = to_parameters(lesson, settings) | own_parameters(settings)
        address = f"/{name}?{urlencode(parameters)}".removesuffix("?")
        introduction = f"{lesson.aim}\n\nThis repeats Kernelscope's page `{address}`."
        return notebook(lesson.title, introduction, call(), run)

    verdict = "It matches NumPy." if run.ok else "It differs from NumPy."
    note = f"Recorded on {run.device}. {verdict}"
    return Material(name, lesson.title, showing.scene, note, lambda: npz(call(), run), as_notebook)
