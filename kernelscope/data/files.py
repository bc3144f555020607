"""Chooses a reader for a file."""

import io

import numpy as np

from kernelscope.data.own import OwnData
from kernelscope.errors import InputError


def read_text(text: str) -> OwnData:
    try:
        return OwnData({"x": np.loadtxt(io.StringIO(text.replace(",", " ")), ndmin=2)})
    except ValueError as error:
        raise InputError(f"These are not rows of numbers: {error}") from None


def read_file(name: str, content: bytes) -> OwnData:
    if content.startswith(b"\x93NUMPY"):
        return OwnData({"x": np.load(io.BytesIO(content))}, name)
    return OwnData(read_text(content.decode(errors="replace")), name)
