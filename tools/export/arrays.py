"""A run's tensors as an .npz file."""

import io
from typing import Any

import numpy as np

from kernelscope_engine.run.result import Run
from lessons._kit.call import Call
from tools.export.material import FILE_VERSION


def npz(call: Call, run: Run) -> bytes:
    arrays: dict[str, Any] = {**call.inputs, "output": run.output, "reference": run.reference}
    arrays |= {"version": FILE_VERSION, "device": str(run.device), "call": call.source()}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()
