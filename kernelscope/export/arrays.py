"""A run's tensors as an .npz file."""

import io
from typing import Any

import numpy as np

from kernelscope.export.material import FILE_VERSION
from kernelscope.running import Run
from kernelscope.view.call import Call


def npz(call: Call, run: Run) -> bytes:
    arrays: dict[str, Any] = {**call.inputs, "output": run.output, "reference": run.reference}
    arrays |= {"version": FILE_VERSION, "device": str(run.device), "call": call.source()}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()
