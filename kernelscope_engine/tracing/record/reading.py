"""Reads which kernels a program has, and what one of them takes. Nothing is run."""

import re
from dataclasses import dataclass

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import EDIT_DEADLINE
from kernelscope_engine.device import inside
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Program
from kernelscope_engine.device.pool import pool_for
from kernelscope_engine.tracing.parse.signature import Parameter
from kernelscope_engine.tracing.record.preparation import parsed
from kernelscope_engine.tracing.rewrite.program import kernels_of, parameters_of, reached_from


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    dimensions: int  # of the launch, as far as the text tells


def read_kernels(program: Program, device: Device) -> dict[str, Signature | InputError]:
    """One kernel that cannot be recorded does not rule out its neighbours."""
    pool = pool_for(device.driver, foreign_source=True)
    return pool.call(_read, program, device, deadline=EDIT_DEADLINE)


def _read(program: Program, device: Device) -> dict[str, Signature | InputError]:
    found: dict[str, Signature | InputError] = {}
    with parsed(inside.session(device), program) as tree:
        for name, kernel in kernels_of(tree).items():
            try:
                functions = reached_from(tree, kernel)
                text = " ".join(map(tree.source, functions))
                axes = re.findall(r"get_(?:global|local|group)_id\s*\(\s*([12])", text)
                dimensions = 1 + int(max(axes, default=0))
                found[name] = Signature(parameters_of(tree, functions), dimensions)
            except InputError as refusal:
                found[name] = refusal
    if not found:
        raise InputError("The source has no kernel; mark a function __kernel.")
    return found
