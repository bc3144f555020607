"""Reads the numbers that a user types, pastes or uploads. Bad input raises InputError."""

from kernelscope.data.files import read_file
from kernelscope.data.own import OwnData
from kernelscope.data.sources import own_parameters, with_arrays, with_parameters
from kernelscope.data.text import read_text

__all__ = ["OwnData", "own_parameters", "read_file", "read_text", "with_arrays", "with_parameters"]
