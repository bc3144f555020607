"""Reads which kernels a program has, and what one of them takes. Nothing is run."""

import re
from dataclasses import dataclass

from kernelscope_engine.base.errors import BuildError, InputError
from kernelscope_engine.base.limits import EDIT_DEADLINE
from kernelscope_engine.device import inside
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program
from kernelscope_engine.device.pool import pool_for
from kernelscope_engine.tracing.cuda.source import CudaSource
from kernelscope_engine.tracing.parse.signature import Parameter
from kernelscope_engine.tracing.parse.syntax import Cursor, Tree
from kernelscope_engine.tracing.record.preparation import parsed, translated
from kernelscope_engine.tracing.rewrite.program import kernels_of, parameters_of, reached_from


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    dimensions: int  # of the launch, as far as the text tells


class UnbuiltKernelError(BuildError, InputError):
    """One kernel of a CUDA file has a mistake, which its neighbours need not share."""


Kernels = dict[str, Signature | InputError]


def read_kernels(program: Program, device: Device, also: str = "") -> Kernels:
    """One kernel that cannot be recorded does not rule out its neighbours.

    `also` may name an instance of a CUDA template, such as `reduce<float, 256>`, which is then
    listed under that very name.
    """
    pool = pool_for(device.driver, foreign_source=True)
    read = _read_cuda if program.language == "cuda" else _read
    return pool.call(read, program, device, also, deadline=EDIT_DEADLINE)


def _read(program: Program, device: Device, _: str) -> Kernels:
    found: Kernels = {}
    with parsed(inside.session(device), program) as tree:
        for name, kernel in kernels_of(tree).items():
            try:
                found[name] = _signature(tree, kernel)
            except InputError as refusal:
                found[name] = refusal
    if not found:
        raise InputError("The source has no kernel; mark a function __kernel.")
    return found


def _read_cuda(program: Program, device: Device, also: str) -> Kernels:
    found: Kernels = {}
    source = CudaSource(program, also)
    for name in source.names():
        try:
            with translated(source, name, device) as tree:
                found[name] = _signature(tree, *kernels_of(tree).values())
        except BuildError as mistake:
            found[name] = UnbuiltKernelError(str(mistake), mistake.log)
        except InputError as refusal:
            found[name] = refusal
    if not found:
        raise InputError("The source has no kernel; mark a function __global__.")
    return found


def _signature(tree: Tree, kernel: Cursor) -> Signature:
    functions = reached_from(tree, kernel)
    text = " ".join(map(tree.source, functions))
    axes = re.findall(r"get_(?:global|local|group)_id\s*\(\s*([12])", text)
    return Signature(parameters_of(tree, functions), 1 + int(max(axes, default=0)))
