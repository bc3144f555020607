"""Reads kernel files."""

import re
from collections.abc import Mapping

from kernelscope_engine.base.paths import KERNELS
from kernelscope_engine.device.launch import Program


def load_program(
    family: str, kernel: str, defines: Mapping[str, str], aliases: Mapping[str, str] | None = None
) -> Program:
    """The kernel's file, with the headers that it includes. `aliases` says which file one is."""
    path = KERNELS / family / f"{kernel}.cl"
    texts = [path.read_text(encoding="utf-8")]
    headers: dict[str, str] = {}
    for text in texts:
        for name in re.findall(r'#include "(.+)"', text):
            if name not in headers:
                file = (aliases or {}).get(name, name)
                folder = path.parent if (path.parent / file).exists() else KERNELS
                headers[name] = (folder / file).read_text(encoding="utf-8")
                texts.append(headers[name])
    return Program(texts[0], path.name, defines, headers)
