"""Random tensors, and random im2col settings that a given variant can run."""

import numpy as np
from hypothesis import strategies as st

from ops.elements import TYPE_NAMES, Element
from ops.unfold.variants import VARIANTS

# Builds are slow, so the quick suite gives each variant one type and shares those programs.
USUAL_TYPE = {
    "reduced": "qs16",
    "1x1": "f32",
    "3x3": "f32",
    "5x5": "qasymm8",
    "11x11": "f32",
    "generic_nopad": "qs8",
    "generic": "f16",
}
QUANTISATION = {"qasymm8": {"zero_point": 7}, "qs8": {"frac_bits": 3}, "qs16": {"frac_bits": 9}}
OTHER_PAIRS = [(v, t) for v in VARIANTS for t in TYPE_NAMES if t != USUAL_TYPE[v]]


def random_tensor(shape, dtype="f32", seed=0):
    """Any bit pattern but NaN, so that poison can never pass for data."""
    stored = Element(dtype).dtype
    size = int(np.prod(shape)) * stored.itemsize
    values = np.frombuffer(np.random.default_rng(seed).bytes(size), stored).reshape(shape)
    return np.where(np.isnan(values), stored.type(1), values)


def usual_case(variant):
    """Two images of two channels, ragged, with padding and a bias where they are allowed."""
    dtype = USUAL_TYPE[variant]
    image, settings = {
        "reduced": ((3, 5), {"window": (3, 5)}),
        "1x1": ((3, 7), {"window": 1, "stride": (2, 1)}),
        "3x3": ((4, 5), {"window": 3, "padding": (1, 0, 2, 1)}),
        "5x5": ((5, 6), {"window": 5, "padding": (1, 2, 0, 1)}),
        "11x11": ((12, 14), {"window": 11, "stride": (1, 3)}),
        "generic_nopad": ((3, 9), {"window": (2, 7)}),
        "generic": ((4, 5), {"window": (2, 3), "padding": 1, "dilation": (1, 2)}),
    }[variant]
    x = random_tensor((2, 2, *image), dtype)
    typed = {"dtype": dtype, "bias": dtype != "qasymm8", **QUANTISATION.get(dtype, {})}
    return {"x": x, "variant": variant, **settings, **typed}


@st.composite
def im2col_cases(draw, variant, dtype):
    def numbers(count, low, high):
        return draw(st.tuples(*[st.integers(low, high)] * count))

    side = {"1x1": 1, "3x3": 3, "5x5": 5, "11x11": 11}.get(variant)
    window = (side, side) if side else numbers(2, 1, 9)
    stride = (*numbers(1, 1, 3), 1) if variant == "1x1" else numbers(2, 1, 4)
    dilation = numbers(2, 1, 3) if variant == "generic" else (1, 1)
    padding = draw(st.sampled_from([0, "valid"]))
    least = (np.array(window) - 1) * dilation + 1
    if variant in ("3x3", "5x5", "generic"):
        padding = draw(st.sampled_from([numbers(4, 0, 6), numbers(4, 0, 2), "same", padding]))
    if padding == "same":
        least = np.array([1, 1])
    elif isinstance(padding, tuple):
        least = np.maximum(1, least - np.reshape(padding, (2, 2)).sum(axis=1))
    height, width = least + ((0, 0) if variant == "reduced" else numbers(2, 0, 9))
    shape = (*numbers(2, 1, 3), height, width)
    quantisation = {
        "qasymm8": {"zero_point": st.integers(0, 255)},
        "qs8": {"frac_bits": st.integers(1, 6)},
        "qs16": {"frac_bits": st.integers(1, 14)},
    }.get(dtype, {})
    return {
        "x": random_tensor(shape, dtype, seed=draw(st.integers(0, 999))),
        "window": window,
        "stride": stride,
        "padding": padding,
        "dilation": dilation,
        "bias": dtype != "qasymm8" and draw(st.booleans()),
        "dtype": dtype,
        "pitch": draw(st.sampled_from([None, width, width + 1, width + 13])),
        "offset": draw(st.integers(0, 5)),
        "variant": variant,
        **draw(st.fixed_dictionaries(quantisation)),
    }
