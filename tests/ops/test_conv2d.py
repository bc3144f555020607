"""The whole chain against a direct convolution."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from tests.ops.matrix_cases import (
    FORMATS,
    assert_right,
    assert_true_recordings,
    exhaustive,
    generators,
    kernels,
    placements,
    random_values,
    small_integers,
)


def direct(x, w, bias=None, stride=(1, 1), padding=(0, 0, 0, 0), dilation=(1, 1)):
    """One dot product for each output pixel, with no matrix in between."""
    padded = np.pad(x, ((0, 0), (0, 0), padding[:2], padding[2:]))
    down, across = (
        [np.arange(size) * gap + start for start in range(0, length - gap * (size - 1), step)]
        for length, size, step, gap in zip(
            padded.shape[2:], w.shape[2:], stride, dilation, strict=True
        )
    )
    out = np.array(
        [[np.einsum("nchw,fchw->nf", padded[:, :, ys][..., xs], w) for xs in across] for ys in down]
    )
    return (out + (0 if bias is None else bias)).transpose(2, 3, 0, 1)


@st.composite
def geometries(draw, window=None):
    """The shapes of x and w, and the settings. A given window is not dilated."""

    def numbers(count, low, high):
        return draw(st.tuples(*[st.integers(low, high)] * count))

    dilation = (1, 1) if window else numbers(2, 1, 3)
    window = window or numbers(2, 1, 4)
    padding = numbers(4, 0, 2)
    reach = (np.array(window) - 1) * dilation + 1
    image = np.maximum(1, reach - np.reshape(padding, (2, 2)).sum(axis=1)) + numbers(2, 0, 5)
    (batch, channels), filters = numbers(2, 1, 3), draw(st.integers(1, 18))
    settings = {"stride": numbers(2, 1, 3), "padding": padding, "dilation": dilation}
    return (batch, channels, *image), (filters, channels, *window), settings


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("f32", "midgard"),
        ("f32", "bifrost"),
        ("f32", "unshaped"),
        ("f16", "midgard"),
        ("qs16", "midgard"),
        *(exhaustive(name, "midgard") for name in ("f16 emulated", "f16 in f32", "qs8")),
    ],
)
@given(geometry=geometries(), biased=st.booleans(), data=st.data())
def test_small_integers_match_a_direct_convolution(device, name, variant, geometry, biased, data):
    x_shape, w_shape, settings = geometry
    x, w = small_integers(x_shape), np.sign(small_integers(w_shape, 1))
    bias = small_integers(len(w), 2) if biased else None
    # Whole weights keep fixed point exact too: x, the bias and the result share one scale.
    one = 2 ** FORMATS[name].get("frac_bits", 0)
    keywords = FORMATS[name] | settings | data.draw(placements(x))
    run = ops.conv2d(x, w * one, bias, **keywords, variant=variant, device=device)
    np.testing.assert_array_equal(run.output, direct(x, w, bias, **settings))
    assert_right(run)


@pytest.mark.parametrize("name", ["f32", exhaustive("qs8")])
@given(geometry=geometries((3, 3)), random=generators, data=st.data())
def test_random_values_are_right_and_truly_recorded(device, name, geometry, random, data):
    x_shape, w_shape, settings = geometry
    dtype = FORMATS[name]["dtype"]
    x, w, bias = (random_values(random, shape, dtype) for shape in (x_shape, w_shape, w_shape[0]))
    keywords = FORMATS[name] | settings | data.draw(placements(x))
    run = ops.conv2d(x, w, bias, **keywords, device=device, trace=True)
    assert kernels(run)[1:] == ["interleave", "transpose", "gemm_midgard", "col2im"]
    assert_right(run)
    assert_true_recordings(run)


@pytest.mark.parametrize(
    ("window", "variant"),
    [
        ((12, 13), "reduced"),
        ((1, 1), "1x1"),
        ((3, 3), "3x3"),
        ((2, 7), "generic_nopad"),
        exhaustive((5, 5), "5x5"),
        exhaustive((11, 11), "11x11"),
    ],
)
def test_each_im2col_kernel_feeds_the_product(device, window, variant):
    x, w = small_integers((1, 2, 12, 13)), small_integers((3, 2, *window), 1)
    run = ops.conv2d(x, w, [5, 6, 7], device=device)
    assert kernels(run)[0] == f"im2col_{variant}"
    np.testing.assert_array_equal(run.output, direct(x, w, [5, 6, 7]))


def test_same_padding_and_a_chosen_work_group_size(device):
    x, w = small_integers((2, 1, 4, 5)), small_integers((2, 1, 3, 3), 1)
    run = ops.conv2d(x, w, stride=2, padding="same", local_size=(3, 2), device=device)
    assert {launch.local_size[:2] for launch in run.launches} == {(3, 2)}
    np.testing.assert_array_equal(run.output, direct(x, w, None, (2, 2), (0, 1, 1, 1)))


def test_a_dropped_bias_is_wrong_in_every_element(best_device):
    x, w = small_integers((2, 2, 4, 5)), small_integers((3, 2, 3, 3), 1)
    run = ops.conv2d(x, w, [1, 1, 1], device=best_device)
    assert run.ok
    assert replace(run, output=run.output - 1).wrong.all()
