"""Random matrices and placements, and what every recording of the GEMM family must satisfy."""

import numpy as np
import pytest
from hypothesis import strategies as st

from ops.elements import MOST_FRAC_BITS, Element

# gemm's keywords for each of its arithmetics.
from ops.matrices.arguments import place_of

FORMATS = {
    "f32": {"dtype": "f32"},
    "f16": {"dtype": "f16"},
    "f16 emulated": {"dtype": "f16", "portable": True},
    "f16 in f32": {"dtype": "f16", "accumulate": "f32"},
    "qs8": {"dtype": "qs8", "frac_bits": 3},
    "qs16": {"dtype": "qs16", "frac_bits": 9},
}
FLOAT_FORMATS = [name for name, keywords in FORMATS.items() if "frac_bits" not in keywords]

lengths = st.integers(1, 9) | st.integers(10, 37)
generators = st.integers(0, 999).map(np.random.default_rng)


def exhaustive(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


def small_integers(shape, seed=0):
    """Sums of their products are exact even in half. None is 0, so every term counts."""
    return np.random.default_rng(seed).choice([-3, -2, -1, 1, 2, 3], shape)


def random_values(random, shape, dtype):
    """Floats near 1, or integers of a random width, so that only some draws saturate."""
    stored = Element(dtype).dtype
    if stored.kind == "f":
        return random.standard_normal(shape).astype(stored)
    limits = np.iinfo(stored)
    values = random.integers(limits.min, limits.max, shape, stored, endpoint=True)
    return values >> int(random.integers(limits.bits - 2))


@st.composite
def formats(draw, name):
    keywords = dict(FORMATS[name])
    if "frac_bits" in keywords:
        keywords["frac_bits"] = draw(st.integers(1, MOST_FRAC_BITS[keywords["dtype"]]))
    return keywords


@st.composite
def placements(draw, *arrays):
    """A pitch and an offset for each: the default, tight, odd or wide."""
    widths = [array.shape[-1] for array in arrays]
    pitch = [draw(st.sampled_from([None, n, n + 1, n + 19])) for n in widths]
    offset = [draw(st.integers(0, 5)) for _ in arrays]
    if len(arrays) == 1:
        return {"pitch": pitch[0], "offset": offset[0]}
    return {"pitch": pitch, "offset": offset}


def kernels(run):
    return [launch.kernel for launch in run.launches]


def assert_right(run):
    assert (run.output.shape, run.output.dtype) == (run.reference.shape, run.reference.dtype)
    assert np.isfinite(run.output).all()
    if run.tolerance is None:
        np.testing.assert_array_equal(run.output, run.reference)
    assert run.ok


def assert_true_recordings(run):
    """No fault, no byte stored twice, and stores that rebuild each launch's buffer."""
    for launch in run.launches:
        trace = launch.trace
        assert trace.findings == []
        stores = trace.events[trace.events["is_store"]]
        output = "C" if "C" in trace.buffers else "dst"
        assert set(stores["buffer"]) == {output}
        rebuilt = trace.before[output].copy().ravel().view(np.uint8)
        times_stored = np.zeros(len(rebuilt), int)
        for offset, size, raw in zip(stores["offset"], stores["size"], stores["raw"], strict=True):
            rebuilt[offset : offset + size] = raw[:size]
            times_stored[offset : offset + size] += 1
        assert rebuilt.tobytes() == trace.buffers[output].tobytes()
        assert times_stored.max() == 1 or launch.kernel == "im2col_1x1"  # it clamps spare lanes
    assert _last_result(trace, output).tobytes() == run.output.tobytes()


def _last_result(trace, output):
    buffer = trace.buffers[output]
    if not {"ldc", "ld_dst"} & set(trace.launch.args):
        return buffer
    first, pitch, *shape = place_of(trace.launch, output, buffer)
    size = buffer.itemsize
    return np.ndarray(shape, buffer.dtype, buffer, first * size, (pitch * size, size))
