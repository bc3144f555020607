"""A call of one kernel file, for a lesson that needs no operation in `ops`."""

import ast
import inspect
import keyword
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.paths import KERNELS
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Buffer, Job, Launch, Program, Size, blocks, cover
from kernelscope_engine.run.result import Run
from kernelscope_engine.run.running import run_job
from lessons._kit.call import Call, as_python, called
from ops.elements import Element


@dataclass(frozen=True)
class Output:
    """The argument that the kernel fills. It starts as junk."""

    shape: tuple[int, ...]
    type: str = "f32"


class Kernel(Call):
    """`file` lies in kernels/, stands alone, and has a kernel of its own name.

    `args` are in the kernel's order: arrays, whole numbers, floats and one Output. `expect` is
    the NumPy reference, which takes the arrays. The results must be equal, bit for bit.
    """

    def __init__(
        self,
        file: str,
        *,
        args: Mapping[str, Array | Output | float],
        items: Size,
        group: Size,
        expect: Callable[..., Array],
        defines: Mapping[str, int] | None = None,
    ) -> None:
        super().__init__(self._launch)
        self._path, self._args, self._expect = KERNELS / file, args, expect
        self._items, self._group, self._defines = items, group, dict(defines or {})
        self._text = self._path.read_text(encoding="utf-8")
        (self._output,) = (name for name, each in args.items() if isinstance(each, Output))

        verdict = f'np.array_equal(run.buffers["{self._output}"], expected)'
        expecting = f"expected = {expect.__name__}({', '.join(self.inputs)})"
        reference = _without_annotations(expect)
        self.preamble = f"import kernelscope\n\n\n{reference}\n\n\nsource = r'''{self._text}'''"
        self.summary = f"{expecting}\nprint({verdict}, run.findings)"
        self.check = (
            "`run.buffers` has the arrays after the run.",
            f'{expecting}\nprint("Matches NumPy:", {verdict})\nrun.buffers["{self._output}"]',
        )

    @property
    def inputs(self) -> dict[str, Array]:
        return {_variable(n): a for n, a in self._args.items() if isinstance(a, np.ndarray)}

    def source(self, is_recorded: bool = False) -> str:
        args = ", ".join(f"{name!r}: {_written(name, each)}" for name, each in self._args.items())
        sizes = tuple(n * blocks(all_, n) for all_, n in zip(self._items, self._group, strict=True))
        return called(
            "kernelscope.record",
            [
                "source",
                repr(self._path.stem),
                f"global_size={sizes}",
                f"local_size={self._group}",
                f"args={{{args}}}",
                f"defines={self._defines}",
                f"outputs={[self._output]}",
            ],
        )

    def _launch(self, device: Device, trace: bool = False, groups: Any = None) -> Run:
        args: dict[str, Any] = {}
        buffers = {}
        for name, given in self._args.items():
            if isinstance(given, Output):
                given = Element(given.type).poisoned(given.shape)
            if isinstance(given, np.ndarray):
                args[name], buffers[name] = Buffer(name), np.ascontiguousarray(given)
            else:
                args[name] = np.int32(given) if isinstance(given, int) else np.float32(given)
        defines = {name: str(int(value)) for name, value in self._defines.items()}
        program = Program(self._text, self._path.name, defines)
        sizes = cover(device, self._items, self._group, self._group)
        job = Job(buffers, [Launch(program, self._path.stem, *sizes, args)], self._output)
        return run_job(device, job, partial(self._expect, *self.inputs.values()), trace, groups)


def _without_annotations(function: Callable[..., Array]) -> str:
    """They name types that a user's script has not imported."""
    tree = ast.parse(inspect.getsource(function))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(tree)


def _variable(name: str) -> str:
    """A kernel may call its input `in`."""
    return f"{name}_" if keyword.iskeyword(name) else name


def _written(name: str, value: object) -> str:
    if isinstance(value, Output):
        return f"np.zeros({value.shape}, np.{Element(value.type).dtype.name})"
    return as_python(_variable(name), value)
