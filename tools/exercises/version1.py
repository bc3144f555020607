"""Our kernels as an exercise.toml of version 1 knows them, launched by today's operations.

Such a file quotes the kernels' text, and its answers use their names, so it gets its own copy.
"""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.launch import Argument, Buffer, Launch, Program
from kernelscope_engine.run.editing import Edit
from ops.elements import VECTOR_BYTES
from ops.matrices.arguments import place_of

KERNELS = zipfile.Path(Path(__file__).with_name("version1.zip"))

Arguments = dict[str, Argument]

_SAME_DEFINES = ("TALL", "WIDE", "DOWN", "ACROSS", "DEEP", "ROWS", "WIDTH")
# Version 1 chose a header where a define chooses today. The last that applies wins.
_HEADERS = {
    "": {
        "number.h": "numbers/f32.h",
        "halves.h": "halves/as_bits.h",
        "eight.h": "scalar.h",
        "blocks.h": "blocks_portable.h",
    },
    **{
        name: {"number.h": f"numbers/{name.lower().removesuffix('_point')}.h"}
        for name in ("F16", "F16_EMULATED", "F16_IN_F32", "FIXED_POINT", "U8", "INTEGER")
    },
    "NATIVE_HALF": {"halves.h": "halves/native.h"},
    "COMPARE_VECTOR": {"eight.h": "vector.h"},
    "INTEL_BLOCKS": {"blocks.h": "blocks_intel.h"},
}
_SOURCE_STRUCTS = {
    "interleave": "A",
    "interleave_tuned": "A",
    "pack_turned": "A",
    "matrix_add": "C",
    "add_bias": "Bias",
}


class Version1Edit(Edit):
    def launch_for(self, launch: Launch, buffers: Mapping[str, Array]) -> Launch:
        if launch.program.file != self.kernel_file:
            return launch
        family = next(
            folder
            for folder in KERNELS.iterdir()
            if folder.name != "workbench" and (folder / self.kernel_file).is_file()
        )
        arrays = {n: buffers[arg.name] for n, arg in launch.args.items() if isinstance(arg, Buffer)}
        size = next(iter(arrays.values())).itemsize
        if family.name == "gemm":
            args = _matrix_arguments(launch, arrays, size)
        else:
            args = _other_arguments(launch.kernel, dict(launch.args), size)
        program = self.applied_to(_program(family, launch.program, size))
        return replace(launch, program=program, args=args)


def updated_trials(text: str) -> str:
    """A copy of a shipped trials.py imports its samples from where they were then."""
    return text.replace("from lessons.exercises.samples ", "from tools.exercises.samples ")


def _program(family: zipfile.Path, today: Program, size: int) -> Program:
    files: dict[str, str] = {}
    for flag, chosen in _HEADERS.items():
        files |= chosen if not flag or flag in today.defines else {}
    texts, wanted = {}, [today.file]
    for name in wanted:
        file = files.get(name, name)
        folder = family if (family / file).is_file() else KERNELS
        texts[name] = (folder / file).read_text(encoding="utf-8")
        wanted += (n for n in re.findall(r'#include "(.+)"', texts[name]) if n not in wanted)
    return Program(texts.pop(today.file), today.file, _defines(today.defines, size), texts)


def _defines(today: Mapping[str, str], size: int) -> dict[str, str]:
    element = today.get("Element", "float" if size == 4 else "ushort").replace("half", "ushort")
    lanes = int(today.get("LANES", VECTOR_BYTES // size))
    return {
        "T": element,
        "M": {1: "char", 2: "short", 4: "int"}[size],
        "L": str(lanes),
        "HALF": str(lanes // 2),
        "IS_HALF": today.get("HALVES", "0"),
        **{name.upper(): text for name, text in today.items() if name.upper() in _SAME_DEFINES},
    }


def _matrix_arguments(launch: Launch, arrays: Mapping[str, Array], size: int) -> Arguments:
    """Each pointer is followed by a struct that counts bytes."""
    names = {
        "A": ("lhs", "A"),
        "B": ("rhs", "W" if launch.kernel == "locally_connected" else "B"),
        "src": ("src", _SOURCE_STRUCTS.get(launch.kernel, "B")),
    }
    args: Arguments = {}
    for pointer, array in arrays.items():
        first, pitch, rows, columns = place_of(launch, pointer, array)
        name, struct = names.get(pointer, ("dst", "D"))
        args[name] = launch.args[pointer]
        args[struct] = np.array([first * size, pitch * size, rows, columns], np.int32)
    for name, arg in launch.args.items():
        if name in ("alpha", "beta", "scaling"):
            args["f"] = np.atleast_1d(np.asarray(arg))
        elif name in ("run", "block"):
            args[name] = arg
    return args


def _other_arguments(kernel: str, args: Arguments, size: int) -> Arguments:
    if kernel == "im2col_generic":
        args = _joined(args, "shape", "offset", "has_bias")
    if kernel.startswith("im2col"):
        shape = np.array(args["shape"])
        shape[:3] *= size
        args["shape"] = shape
    elif kernel == "col2im":
        args |= {
            n: np.int32(np.asarray(args[n]) * size) for n in ("offset", "pitch", "image_pitch")
        }
    elif kernel.startswith("concat"):
        args["activation"] = np.array([(args["activation"], args.pop("slope"))], "i4, f4")
    elif kernel == "binarize":
        args = _joined(args, "plane", "width", "height")
    elif kernel.startswith("conv3x3"):
        args = _joined(args | {"chunk": args.get("chunk", np.int32(0))}, "s", "width", "chunk")
    elif kernel == "conv_tuned_cpu":
        args = _renamed(args, weights="w")
    args = _renamed(args, offset="first", pitch="row_bytes", image_pitch="plane_bytes")
    return _renamed(args, shape="s", layer="s", activation="act")


def _joined(args: Arguments, name: str, first: str, last: str) -> Arguments:
    """With the integers from `first` to `last` as one struct."""
    items = list(args.items())
    start, end = list(args).index(first), list(args).index(last) + 1
    struct = np.array([value for _, value in items[start:end]], np.int32)
    return dict([*items[:start], (name, struct), *items[end:]])


def _renamed(args: Arguments, **names: str) -> Arguments:
    return {names.get(name, name): arg for name, arg in args.items()}
