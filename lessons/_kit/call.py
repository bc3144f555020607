"""A call of `ops` that repeats a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array

_MOST_PRINTED = 16


@dataclass(frozen=True, eq=False)
class Call:
    """It uses only what docs/reference.md lists."""

    function: str
    arrays: Mapping[str, Array | Sequence[Array]]  # by keyword
    options: Mapping[str, object]
    caveat: str = ""  # if it cannot repeat the run, why not

    @property
    def inputs(self) -> dict[str, Array]:
        """A list `xs` gives `xs_0`, `xs_1` and so on."""
        inputs: dict[str, Array] = {}
        for name, given in self.arrays.items():
            if isinstance(given, np.ndarray):
                inputs[name] = given
            else:
                inputs |= {f"{name}_{index}": each for index, each in enumerate(given)}
        return inputs

    def source(self, **more: object) -> str:
        """Python, in which the inputs go by their names."""
        lines = []
        for name, given in self.arrays.items():
            if isinstance(given, np.ndarray):
                lines.append(f"{name}={name}")
            else:
                lines.append(f"{name}=[{', '.join(f'{name}_{i}' for i in range(len(given)))}]")
        lines += [f"{name}={_plain(value)!r}" for name, value in {**self.options, **more}.items()]
        return "\n".join([f"ops.{self.function}(", *(f"    {line}," for line in lines), ")"])

    def program(self) -> str:
        """A script. An input that is too long to print is random, in the same shape and type."""
        lines = ["import numpy as np", "from kernelscope import ops", ""]
        for name, array in self.inputs.items():
            is_short = array.size <= _MOST_PRINTED and np.isfinite(array).all()
            values = array.tolist() if is_short else f"np.random.randint(0, 9, {array.shape})"
            lines.append(f"{name} = np.array({values}, np.{array.dtype.name})")
        return "\n".join([*lines, f"run = {self.source()}", "print(run.ok, run.output.shape)"])


def _plain(value: object) -> object:
    """Python's own numbers, whose repr needs no import."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
