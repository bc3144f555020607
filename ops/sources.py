"""Reads kernel files."""

from collections.abc import Mapping
from pathlib import Path

from kernelscope.device.launch import Program

KERNELS = Path(__file__).resolve().parents[1] / "kernels"


def load_program(family: str, kernel: str, defines: Mapping[str, str]) -> Program:
    """The kernel's file, with the headers that it includes."""
    path = KERNELS / family / f"{kernel}.cl"
    source = path.read_text(encoding="utf-8")
    headers: dict[str, str] = {}
    for header in [*sorted(path.parent.glob("*.h")), KERNELS / "portable.h"]:
        if any(f'"{header.name}"' in text for text in [source, *headers.values()]):
            headers[header.name] = header.read_text(encoding="utf-8")
    return Program(source, path.name, defines, headers)
