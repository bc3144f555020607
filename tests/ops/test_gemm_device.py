"""The multiply kernels against NumPy on random shapes, and how their launches are chained."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ops
from kernelscope_engine.run import running
from tests.ops.matrix_cases import (
    FLOAT_FORMATS,
    FORMATS,
    assert_right,
    assert_true_recordings,
    exhaustive,
    formats,
    generators,
    kernels,
    lengths,
    placements,
    random_values,
    small_integers,
)

RESHAPING = ["interleave", "transpose"]
# Each program costs a build, and another to record it; the quick suite records only these.
USUAL = [
    *(("f32", kernel) for kernel in ("midgard", "bifrost", "unshaped", "vector")),
    ("f16", "midgard"),
    ("qs8", "midgard"),
]
OTHERS = [
    *((name, "midgard") for name in ("f16 emulated", "f16 in f32", "qs16")),
    *((name, "vector") for name in FORMATS if name != "f32"),
    *((name, "unshaped") for name in ("f16", "qs8", "qs16")),
]
factors = st.sampled_from([1, -1, 0.5, 0.3, -1.7, 0, 20])
A, B, C = small_integers((6, 7)), small_integers((7, 19), 1), small_integers((6, 19), 2)


@pytest.mark.parametrize(("name", "kernel"), [*USUAL, *(exhaustive(*pair) for pair in OTHERS)])
@settings(max_examples=20)
@given(depth=lengths, width=lengths, alpha=factors, beta=factors, data=st.data())
def test_any_shape_is_right_and_truly_recorded(
    device, name, kernel, depth, width, alpha, beta, data
):
    keywords, random = data.draw(formats(name)), data.draw(generators)
    rows = 1 if kernel == "vector" else data.draw(st.integers(2, 13))
    shapes = (rows, depth), (depth, width), (rows, width)
    operands = [random_values(random, shape, keywords["dtype"]) for shape in shapes]
    keywords |= data.draw(placements(*operands))
    keywords["variant"] = None if kernel in ("midgard", "vector") else kernel
    run = ops.gemm(*operands, alpha, beta, **keywords, device=device, trace=True)
    before = RESHAPING if kernel in ("midgard", "bifrost") else []
    assert kernels(run) == [*before, f"gemm_{kernel}", *(["matrix_add"] if beta else [])]
    assert_right(run)
    assert_true_recordings(run)


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        *((name, "midgard") for name in FLOAT_FORMATS),
        ("f32", "bifrost"),
        ("f32", "unshaped"),
        *(exhaustive(name, "unshaped") for name in FLOAT_FORMATS[1:]),
    ],
)
@pytest.mark.parametrize("rows", [1, 6])
def test_small_integers_sum_exactly_for_every_remainder_of_k(device, name, variant, rows):
    """K = 1 and odd K are where the originals add a term, or wrap a loop bound."""
    for depth in (*range(1, 10), 67):
        a, b, c = small_integers((rows, depth)), small_integers((depth, 19), 1), C[:rows]
        run = ops.gemm(a, b, c, 2, -3, **FORMATS[name], variant=variant, device=device)
        np.testing.assert_array_equal(run.output, 2 * a @ b - 3 * c)
        np.testing.assert_array_equal(run.reference, run.output, strict=True)


@pytest.mark.parametrize("name", ["f32", "f16", "qs8"])
def test_every_device_multiplies(device, name):
    assert_right(ops.gemm(A * 3, B * 5, C, 0.75, -2, **FORMATS[name], device=device))


@pytest.mark.parametrize("variant", ["midgard", exhaustive("unshaped")])
@given(shape=st.tuples(st.integers(1, 9), lengths, lengths), random=generators, data=st.data())
def test_bytes_are_right_and_truly_recorded(device, variant, shape, random, data):
    a, b = (random.integers(0, 256, size, np.uint8) for size in (shape[:2], shape[1:]))
    a_offset, b_offset, c_offset = random.integers(-300, 100, 3).tolist()
    sums = (a.astype(object) + a_offset) @ (b.astype(object) + b_offset) + c_offset
    multiplier = data.draw(st.sampled_from([1, -3, 16513, 2**31 - 1]))
    # Nine bits are left, so some results are clamped and some are not.
    shift = max(0, (abs(sums).max() * multiplier).bit_length() - 9)
    numbers = a_offset, b_offset, c_offset, multiplier, shift
    keywords = data.draw(placements(a, b)) | {"variant": variant, "device": device}
    run = ops.gemm_u8(a, b, *numbers, **keywords, trace=True)
    assert kernels(run) == [*(RESHAPING if variant == "midgard" else []), f"gemm_{variant}"]
    assert run.output.tolist() == (sums * multiplier >> shift).clip(0, 255).tolist()
    assert_right(run)
    assert_true_recordings(run)


@pytest.mark.parametrize("local_size", [(3, 2), exhaustive(1), exhaustive(64)])
@pytest.mark.parametrize("rows", [1, 6])
def test_the_work_group_size_does_not_change_the_result(device, local_size, rows):
    a, c = A[:rows], C[:rows]
    run = ops.gemm(a, B, c, beta=1, local_size=local_size, device=device, trace=True)
    assert {each.local_size for each in run.launches} == {(*np.atleast_1d(local_size), 1)[:2]}
    np.testing.assert_array_equal(run.output, a @ B + c)
    assert_true_recordings(run)


@pytest.mark.parametrize("variant", ["midgard", "bifrost"])
def test_a_tile_reads_both_operands_from_front_to_back(best_device, variant):
    events = (
        ops.gemm(A, B, variant=variant, device=best_device, trace=True).launches[2].trace.events
    )
    first = events[events["item"] == 0]
    for operand in ("A", "B"):
        assert first["offset"][first["buffer"] == operand].tolist() == list(range(0, 7 * 16, 16))
    assert first["lanes"][first["is_store"]].tolist() == [4] * 4


def test_one_row_takes_the_vector_kernel_whatever_the_variant(best_device):
    assert kernels(ops.gemm(A[:1], B, variant="bifrost", device=best_device)) == ["gemm_vector"]


def test_with_beta_0_c_is_never_read(best_device):
    run = ops.gemm(A, B, np.full(C.shape, np.nan), device=best_device, trace=True)
    assert kernels(run) == [*RESHAPING, "gemm_midgard"]
    np.testing.assert_array_equal(run.output, A @ B)
    assert_right(run)


def test_each_input_has_its_own_pitch_and_offset(best_device):
    places = {"pitch": (8, 30, 25), "offset": (1, 2, 3)}
    run = ops.gemm(A, B, C, beta=1, **places, device=best_device, trace=True)
    for launch, pitch, offset in zip((0, 1, 3), *places.values(), strict=True):
        events = run.launches[launch].trace.events
        starts = events["offset"][events["buffer"] == "src"] // 4
        assert starts.min() == offset
        assert set((starts - offset) % pitch) <= {0, 4, 8, 12, 16}
        assert offset + pitch in starts


def test_a_large_product_is_checked_in_full_and_recorded_in_part(best_device):
    a, b = small_integers((130, 301)), small_integers((301, 203), 1)
    run = ops.gemm(a, b, device=best_device, trace=True, groups={2: [5]})
    np.testing.assert_array_equal(run.output, a @ b)
    assert [launch.trace is None for launch in run.launches] == [True, True, False]
    assert len(run.launches[2].trace.events) == 16 * (2 * 301 + 4)


X, W = small_integers((2, 2, 5, 6)), small_integers((3, 2, 3, 3))


@pytest.mark.parametrize(
    ("call", "launches"),
    [
        (lambda **keywords: ops.gemm(A, B, C, beta=1, **keywords), 4),
        (lambda **keywords: ops.gemm_u8(abs(A), abs(B), **keywords), 3),
        (lambda **keywords: ops.conv2d(X, W, **keywords), 5),
    ],
    ids=["gemm", "gemm_u8", "conv2d"],
)
def test_intermediates_stay_on_the_device(monkeypatch, best_device, call, launches):
    session = Mock(builds=0)
    session.upload.side_effect = lambda name, array: name
    session.download.side_effect = lambda buffer, shape, dtype: np.zeros(shape, dtype)
    pool = SimpleNamespace(call=Mock(side_effect=lambda function, *args, **_: function(*args)))
    monkeypatch.setattr(running.inside, "session", lambda device: session)
    monkeypatch.setattr(running, "pool_for", lambda driver, **_: pool)
    call(device=best_device)
    steps = [name for name, _, _ in session.method_calls if name != "kernel"]
    assert pool.call.call_count == 1
    assert steps[steps.index("launch") :] == ["launch"] * launches + ["download"]


def test_new_shapes_and_factors_need_no_build(best_device):
    def runs(m, k, n):
        a, b, c = (np.ones(shape) for shape in ((m, k), (k, n), (m, n)))
        keywords = {"pitch": k + m, "offset": n, "device": best_device, "trace": True}
        return [
            ops.gemm(a, b, c, m, n, **keywords),
            ops.gemm(a[:1], b, **keywords),
            ops.gemm(a, b, c, m, n, "qs8", k, **keywords),
            ops.gemm_u8(a, b, m, k, n, m, k, **keywords),
            ops.add_bias(a, a[0], **keywords),
            ops.locally_connected(a, [b] * m, **keywords),
            ops.conv2d([[np.pad(a, (0, 1))]], np.ones((n, 1, 3, 3)), padding=m, **keywords),
        ]

    runs(2, 3, 4)
    assert [each.kernel for run in runs(9, 6, 21) for each in run.launches if each.built] == []
