"""A short program that makes a lesson's call, on data of the same shapes and types."""

from collections.abc import Mapping

from kernelscope.checks import Array


def python_call(
    function: str, arrays: Mapping[str, Array | list[Array]], options: Mapping[str, object]
) -> str:
    def made(array: Array) -> str:
        return f"rng.integers(0, 9, {array.shape}).astype(np.{array.dtype.name})"

    lines = [
        "import numpy as np",
        "from kernelscope import ops",
        "",
        "rng = np.random.default_rng()",
    ]
    for name, given in arrays.items():
        value = f"[{', '.join(map(made, given))}]" if isinstance(given, list) else made(given)
        lines.append(f"{name} = {value}")
    lines += [f"run = ops.{function}(", f"    {', '.join(arrays)},"]
    lines += [f"    {name}={value!r}," for name, value in options.items()]
    return "\n".join([*lines, ")", "print(run.ok, run.output.shape)"])
