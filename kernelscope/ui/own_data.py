"""The paste box and the uploader."""

from dataclasses import replace

from streamlit.delta_generator import DeltaGenerator

from kernelscope.data import read_file
from kernelscope.errors import InputError
from kernelscope.view.lesson import Settings


def with_own_data(place: DeltaGenerator, lesson_name: str, settings: Settings) -> Settings:
    """The settings to run."""
    if getattr(settings, "data", None) != "upload":
        return settings
    file = place.file_uploader("Your file", key=f"upload for {lesson_name}")
    if file is None:
        raise InputError("Choose a file to upload.")
    return replace(settings, **{"own": read_file(file.name, file.getvalue())})
