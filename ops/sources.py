"""Reads kernel files, and gives them their sizes."""

import re
from collections.abc import Mapping

import numpy as np

from kernelscope_engine.base.paths import KERNELS
from kernelscope_engine.device.launch import Argument, Program


def load_program(family: str, kernel: str, defines: Mapping[str, object] | None = None) -> Program:
    """The kernel's file, with the files that it includes."""
    path = KERNELS / family / f"{kernel}.cl"
    source = path.read_text(encoding="utf-8")
    headers = {
        name: (path.parent / name).read_text(encoding="utf-8")
        for name in re.findall(r'#include "(.+)"', source)
    }
    macros = {name: str(value) for name, value in (defines or {}).items()}
    return Program(source, path.name, macros, headers)


def int_arguments(**sizes: int) -> dict[str, Argument]:
    return {name: np.int32(size) for name, size in sizes.items()}
