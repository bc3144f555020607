"""A recording's final buffers as an .npz file."""

import io
import zipfile

import numpy as np

from kernelscope_engine.tracing.trace import Trace

VERSION = 1


def as_npz(trace: Trace) -> bytes:
    """Our own entries have a slash in their names, which no parameter has."""
    references = {f"numpy/{each.name}": each.numpy for each in trace.comparisons}
    arrays = {**trace.buffers, **references, "kernelscope/version": np.array(VERSION)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in arrays.items():  # np.savez cannot take a buffer called `file`
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, array)
    return content.getvalue()
