"""Reads the numbers that a user types, pastes or uploads. Bad input raises InputError."""

from kernelscope.data.files import read_file, read_text
from kernelscope.data.own import OwnData

__all__ = ["OwnData", "read_file", "read_text"]
