"""col2im: a product back into images."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from kernelscope import InputError
from ops.elements import TYPE_NAMES
from ops.unfold.reference import col2im_reference
from tests.ops.unfold_cases import random_tensor

TYPES = ["f32", *(pytest.param(name, marks=pytest.mark.exhaustive) for name in TYPE_NAMES[1:])]


def test_the_reference_matches_a_worked_example():
    m = np.array([[[1, 10], [2, 20], [3, 30], [4, 40], [5, 50], [6, 60]]])
    assert col2im_reference(m, (2, 3)).tolist() == [
        [[[1, 2, 3], [4, 5, 6]], [[10, 20, 30], [40, 50, 60]]]
    ]


@pytest.mark.parametrize("dtype", TYPES)
@given(shape=st.tuples(*[st.integers(1, 6)] * 4), slack=st.integers(0, 3), offset=st.integers(0, 3))
def test_any_shape_is_right_and_each_cell_is_stored_once(device, dtype, shape, slack, offset):
    batch, filters, height, width = shape
    m = random_tensor((batch, height * width, filters), dtype)
    layout = {"pitch": filters + slack, "offset": offset}
    run = ops.col2im(m, (height, width), **layout, device=device, trace=True)
    trace = run.launches[0].trace
    assert run.ok
    assert (run.output.shape, run.output.dtype) == (shape, m.dtype)
    assert trace.findings == []
    stores = np.sort(trace.events[trace.events["is_store"]], order="offset")
    assert stores["offset"].tolist() == list(range(0, m.nbytes, m.itemsize))
    assert np.array_equal(stores["value"][:, 0], run.output.ravel())


@pytest.mark.parametrize(
    ("m", "dtype", "stored"),
    [
        ([[[1, 2]]], None, np.float32),
        (np.array([[[1, 2]]], ">i2"), None, np.int16),
        ([[[1, 2]]], "qs16", np.int16),
    ],
)
def test_the_type_is_the_arrays_own_unless_one_is_given(best_device, m, dtype, stored):
    output = ops.col2im(m, 1, dtype, device=best_device).output
    np.testing.assert_array_equal(output, np.array([[[[1]], [[2]]]], stored), strict=True)


def test_im2col_a_product_and_col2im_make_a_convolution(best_device):
    random = np.random.default_rng(0)
    x, w = random.integers(-9, 9, (2, 3, 5, 7)), random.integers(-9, 9, (4, 3, 3, 3))
    product = ops.im2col(x, 3, device=best_device).output @ w.reshape(4, -1).T
    direct = sum(
        np.einsum("nchw,fc->nfhw", x[:, :, y : y + 3, k : k + 5], w[:, :, y, k])
        for y, k in np.ndindex(3, 3)
    )
    assert np.array_equal(ops.col2im(product, (3, 5), device=best_device).output, direct)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"size": (2, 2)}, "4 pixels but m has 6 rows"),
        ({"size": (0, 6)}, "size y must be from 1"),
        ({"m": np.ones((6, 2))}, "m must have the axes"),
        ({"dtype": "i32"}, "dtype must be one of"),
        ({"pitch": 1}, "pitch 1 is narrower"),
        ({"variant": "fast"}, "no variant 'fast'"),
    ],
)
def test_bad_input_is_refused_by_name(wrong, message):
    with pytest.raises(InputError, match=message):
        ops.col2im(**{"m": np.ones((1, 6, 2)), "size": (2, 3)} | wrong)
