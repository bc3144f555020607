"""Bias accumulation and the locally connected product."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from tests.ops.matrix_cases import (
    assert_right,
    assert_true_recordings,
    exhaustive,
    generators,
    lengths,
    placements,
    random_values,
    small_integers,
)


@pytest.mark.parametrize(
    "dtype", ["f32", "f16", *map(exhaustive, ["qs8", "qs16", "int8", "uint16", "int32"])]
)
@given(rows=st.integers(1, 6), width=lengths, random=generators, data=st.data())
def test_a_bias_is_added_to_each_row(device, dtype, rows, width, random, data):
    a, bias = (random_values(random, shape, dtype) for shape in ((rows, width), width))
    frac_bits = 3 if dtype.startswith("qs") else None
    place = data.draw(placements(a))
    run = ops.add_bias(a, bias, dtype, frac_bits, **place, device=device, trace=True)
    np.testing.assert_array_equal(run.output, run.reference, strict=True)
    assert frac_bits or np.array_equal(run.output, a + bias)
    assert set(run.launches[0].trace.events["lanes"]) == {16}
    assert_right(run)
    assert_true_recordings(run)


@pytest.mark.parametrize("stored", ["i1", "i2", "i4", "u1", "u2", "u4"])
def test_plain_integers_wrap(device, stored):
    limits = np.iinfo(stored)
    run = ops.add_bias(np.array([[limits.max, 5]], stored), [1, 2], device=device)
    np.testing.assert_array_equal(run.output, np.array([[limits.min, 7]], stored), strict=True)
    assert run.ok


@pytest.mark.parametrize("stored", ["i1", "i2"])
def test_fixed_point_saturates(device, stored):
    low, top = np.iinfo(stored).min, np.iinfo(stored).max
    a = np.array([[top, low, top]], stored)
    run = ops.add_bias(a, [1, -1, low], frac_bits=2, device=device)
    assert run.output.tolist() == run.reference.tolist() == [[top, low, -1]]


def test_a_half_bias_rounds_once_and_is_judged_exactly(device):
    a = np.array([[2048, 2050, 65504, np.inf, 6e-8]], np.float16)
    run = ops.add_bias(a, [1, 1, 16, -np.inf, 6e-8], device=device)
    np.testing.assert_array_equal(run.output, [[2048, 2052, np.inf, np.nan, 2**-23]])
    assert run.ok
    one_step_off = np.nextafter(run.output, np.float16(0))
    assert replace(run, output=one_step_off).wrong.tolist() == [[True, True, True, False, True]]


@given(shape=st.tuples(st.integers(1, 6), lengths, lengths), random=generators, data=st.data())
def test_each_row_meets_its_own_weights(device, shape, random, data):
    a, w = (random_values(random, size, "f32") for size in (shape[:2], shape))
    place = data.draw(placements(a, w))
    run = ops.locally_connected(a, w, **place, device=device, trace=True)
    np.testing.assert_allclose(run.output, np.einsum("mk,mkn->mn", a, w), atol=1e-4)
    assert_right(run)
    assert_true_recordings(run)


@pytest.mark.parametrize("depth", range(1, 6))
def test_locally_connected_has_every_term_and_notices_a_dropped_one(device, depth):
    a, w = small_integers((3, depth)), small_integers((3, depth, 6), 1)
    run = ops.locally_connected(a, w, local_size=(3, 2), device=device)
    np.testing.assert_array_equal(run.output, np.einsum("mk,mkn->mn", a, w))
    assert run.ok
    assert replace(run, output=np.float32(run.output - a[:, :1] * w[:, 0])).wrong.all()
