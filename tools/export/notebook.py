"""A Jupyter notebook that repeats a run on the same data, and plays it."""

import base64
import io
import json
import sys
from typing import Any

import numpy as np

from kernelscope_engine.base.checks import Array
from lessons._kit.call import Call
from tools.export.material import FILE_VERSION

_MOST_VALUES_WRITTEN_OUT = 600


def notebook(title: str, introduction: str, call: Call) -> bytes:
    """`title` and `introduction` are Markdown."""
    inputs = call.inputs
    packed = {name: array for name, array in inputs.items() if not _is_readable(array)}
    written = [_written_out(name, array) for name, array in inputs.items() if name not in packed]
    imports = "import base64\nimport io\n\n" * bool(packed)
    cells = [
        _prose(f"# {title}\n\n{introduction}"),
        _code(f"{imports}import numpy as np\n\n{call.preamble}"),
        _prose("## The inputs\n\nThese are the page's own values. Put yours in their place."),
        *map(_code, written),
        *(_code(_packed(name, array), is_folded=True) for name, array in packed.items()),
        _prose(
            f"## The run\n\n{call.caveat or 'The kernel runs on your device, and is recorded.'}"
        ),
        _code(f"run = {call.source(is_recorded=True)}"),
        _prose(f"## The check\n\n{call.check[0]}"),
        _code(call.check[1]),
        _prose("## The recording\n\nA recorded launch has its accesses in `trace.events`."),
        _code("run"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    document = {
        "cells": [{"id": f"cell-{index}", **cell} for index, cell in enumerate(cells)],
        "metadata": {"kernelspec": kernel, "kernelscope": {"version": FILE_VERSION}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(document, indent=1).encode()


def _is_readable(array: Array) -> bool:
    """Digits would not keep a NaN's bits."""
    return array.size <= _MOST_VALUES_WRITTEN_OUT and bool(np.isfinite(array).all())


def _written_out(name: str, array: Array) -> str:
    rows = array.squeeze()  # the nesting of a lone batch or channel only hides the numbers
    digits = np.array2string(
        rows, 120, separator=", ", prefix="    ", threshold=sys.maxsize, formatter={"all": str}
    )
    reshaping = "" if rows.shape == array.shape else f".reshape{array.shape}"
    return f"{name} = np.array(\n    {digits},\n    dtype=np.{array.dtype.name},\n){reshaping}"


def _packed(name: str, array: Array) -> str:
    file = io.BytesIO()
    np.savez_compressed(file, array)
    text = base64.encodebytes(file.getvalue()).decode()
    return (
        f"# {name}: {array.dtype.name} {array.shape}, as a compressed .npz file\n"
        f'packed = """\n{text}"""\n'
        f'{name} = np.load(io.BytesIO(base64.b64decode(packed)))["arr_0"]'
    )


def _prose(markdown: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": markdown}


def _code(source: str, is_folded: bool = False) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "metadata": {"jupyter": {"source_hidden": True}} if is_folded else {},
        "source": source,
        "execution_count": None,
        "outputs": [],
    }
