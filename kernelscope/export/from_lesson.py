"""A lesson's run as material for the exports."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from kernelscope.data import own_parameters
from kernelscope.export.arrays import npz
from kernelscope.export.material import Material
from kernelscope.export.notebook import notebook
from kernelscope.view.address import to_parameters
from kernelscope.view.lesson import Lesson, Showing


def material_of(
    name: str, lesson: Lesson[Any, Any], settings: Any, showing: Showing[Any]
) -> Material:
    run, call = showing.run, partial(lesson.call, showing.experiment)

    def as_notebook() -> bytes:
        parameters = to_parameters(lesson, settings) | own_parameters(settings)
        address = f"/{name}?{urlencode(parameters)}".removesuffix("?")
        introduction = f"{lesson.aim}\n\nThis repeats Kernelscope's page `{address}`."
        return notebook(lesson.title, introduction, call(), run)

    verdict = "It matches NumPy." if run.ok else "It differs from NumPy."
    note = f"Recorded on {run.device}. {verdict}"
    return Material(name, lesson.title, showing.scene, note, lambda: npz(call(), run), as_notebook)
