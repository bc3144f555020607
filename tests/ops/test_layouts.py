"""interleave and transpose against their definitions, and their recordings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from tests.ops.matrix_cases import (
    assert_right,
    assert_true_recordings,
    exhaustive,
    lengths,
    placements,
)
from tests.ops.unfold_cases import random_tensor

# The usual ones share their programs with the products' tests.
TYPES = ["f32", "f16", "int8", "uint16", *map(exhaustive, ["int32", "qs8"])]


@pytest.mark.parametrize("dtype", TYPES)
@given(rows=lengths, depth=lengths, data=st.data())
def test_interleave_weaves_four_rows_and_fills_with_zeros(device, dtype, rows, depth, data):
    a = random_tensor((rows, depth), dtype)
    run = ops.interleave(a, dtype, **data.draw(placements(a)), device=device, trace=True)
    wanted = np.zeros(((rows + 3) // 4, 4 * depth), a.dtype)
    m, k = np.indices(a.shape)
    wanted[m // 4, 4 * k + m % 4] = a
    np.testing.assert_array_equal(run.output, wanted, strict=True)
    assert run.ok
    assert_true_recordings(run)


@pytest.mark.parametrize("dtype", TYPES)
@given(depth=lengths, width=lengths, data=st.data())
def test_transpose_regroups_strips_and_fills_with_zeros(device, dtype, depth, width, data):
    b = random_tensor((depth, width), dtype)
    run = ops.transpose(b, dtype, **data.draw(placements(b)), device=device, trace=True)
    lanes = 16 // b.itemsize
    wanted = np.zeros(((width + lanes - 1) // lanes, lanes * depth), b.dtype)
    k, n = np.indices(b.shape)
    wanted[n // lanes, lanes * k + n % lanes] = b
    np.testing.assert_array_equal(run.output, wanted, strict=True)
    assert run.ok
    assert_true_recordings(run)


@pytest.mark.parametrize("dtype", ["f32", "f16", "uint8"])
@pytest.mark.parametrize(("layout", "vectors"), [(ops.interleave, 4), (ops.transpose, 1)])
def test_a_work_item_moves_vectors_of_16_bytes(best_device, layout, vectors, dtype):
    run = layout(random_tensor((5, 19), dtype), device=best_device, trace=True)
    events = run.launches[0].trace.events
    first = events[events["item"] == 0]
    assert first["is_store"].tolist() == [False] * vectors + [True] * vectors
    assert set(events["size"]) == {16}


def test_the_overhang_is_loaded_as_poison_from_where_pitch_and_offset_say(best_device):
    run = ops.interleave([[1, 2, 3]], pitch=10, offset=2, device=best_device, trace=True)
    events = run.launches[0].trace.events
    loads = events[~events["is_store"]]
    assert loads["offset"].tolist() == [8, 48, 88, 128]
    assert np.isnan(loads["value"]).sum() == 13
    assert_right(run)


@pytest.mark.parametrize(("layout", "shape"), [(ops.interleave, (4, 1)), (ops.transpose, (1, 4))])
def test_special_values_are_copied_bit_for_bit(device, layout, shape):
    bits = np.array([0x7F800001, 0xFFC01234, 0x80000000, 1], np.uint32)
    run = layout(bits.view(np.float32).reshape(shape), device=device)
    assert run.output.view(np.uint32).tolist() == [bits.tolist()]
    assert run.ok


@pytest.mark.parametrize(
    ("given_type", "stored"),
    [("u1", "u1"), (">i2", "i2"), ("f2", "f2"), ("f8", "f4"), ("i8", "f4"), exhaustive("u4", "u4")],
)
def test_the_type_is_the_arrays_own_where_a_kernel_has_it(best_device, given_type, stored):
    output = ops.interleave(np.array([[7]], given_type), device=best_device).output
    np.testing.assert_array_equal(output, np.array([[7, 0, 0, 0]], stored), strict=True)
