"""Reads the numbers that a user types, pastes or uploads. Bad input raises InputError."""

from kernelscope_engine.data.files import read_file
from kernelscope_engine.data.own import OwnData
from kernelscope_engine.data.text import read_text

__all__ = ["OwnData", "read_file", "read_text"]
