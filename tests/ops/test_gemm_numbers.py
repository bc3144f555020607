"""Rounding, saturation and overflow in each number format, and the verdict on float sums."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from ops.bounds import product_bound
from ops.elements import MOST_FRAC_BITS
from ops.matrices.arithmetic import EMULATED
from tests.ops.matrix_cases import (
    FLOAT_FORMATS,
    FORMATS,
    generators,
    lengths,
    random_values,
    small_integers,
)

BITS = {"qs8": 8, "qs16": 16}


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize(
    ("name", "total"), [("f16", 2048), ("f16 emulated", 2048), ("f16 in f32", 4096)]
)
def test_4096_ones_stall_in_a_half_accumulator(device, name, total, rows):
    run = ops.gemm(np.ones((rows, 4096)), np.ones((4096, 1)), **FORMATS[name], device=device)
    assert run.output.tolist() == [[total]] * rows
    assert run.reference.tolist() == [[4096]] * rows
    assert run.ok


@given(
    shape=st.tuples(st.sampled_from([1, 5]), lengths, lengths),
    scale=st.sampled_from([1, 1e-3, 100]),  # to reach subnormals and infinities
    random=generators,
)
def test_half_has_the_same_bits_native_emulated_and_step_by_step(device, shape, scale, random):
    a, b, c = (
        (scale * random.standard_normal(size)).astype(np.float16)
        for size in (shape[:2], shape[1:], shape[::2])
    )
    alpha, beta = random.standard_normal(2, np.float32)
    with np.errstate(all="ignore"):
        total = np.zeros_like(c)
        for column, row in zip(a.T, b, strict=True):
            total += np.outer(column, row)
        wanted = np.float16(total.astype("f4") * alpha) + np.float16(c.astype("f4") * beta)
    for portable in (False, True):
        run = ops.gemm(a, b, c, alpha, beta, portable=portable, device=device)
        np.testing.assert_array_equal(run.output, wanted, strict=True)
        assert (np.signbit(run.output) == np.signbit(wanted))[~np.isnan(wanted)].all()


def test_emulation_is_used_and_noted_only_where_it_is_needed(device):
    a, b = np.ones((2, 1)), np.ones((1, 1))
    natively = () if "cl_khr_fp16" in device.extensions else (EMULATED,)
    assert ops.gemm(a, b, dtype="f16", device=device).notes == natively
    assert ops.gemm(a, b, dtype="f16", portable=True, device=device).notes == (EMULATED,)
    assert ops.gemm(a, b, portable=True, device=device).notes == ()


@pytest.mark.parametrize("name", FLOAT_FORMATS)
@pytest.mark.parametrize("rows", [1, 5])
def test_a_dropped_term_is_wrong_in_every_element(best_device, name, rows):
    a, b = small_integers((rows, 11)), small_integers((11, 9), 1)
    run = ops.gemm(a, b, **FORMATS[name], device=best_device)
    faulty = replace(run, output=(a[:, :-1] @ b[:-1]).astype(run.output.dtype))
    assert run.ok
    assert faulty.wrong.all()
    assert not faulty.ok


def test_a_kernel_that_skips_its_remainder_is_not_ok(monkeypatch, best_device):
    load = ops.matrices.arithmetic.load_program

    def load_faulty(*args):
        program = load(*args)
        return replace(program, source=program.source.replace("; k < K;", "; k < 0;"))

    monkeypatch.setattr(ops.matrices.arithmetic, "load_program", load_faulty)
    random = np.random.default_rng(0)
    a, b = random.standard_normal((5, 101)), random.standard_normal((101, 6))
    assert ops.gemm(a[:, 1:], b[1:], device=best_device).ok
    assert not ops.gemm(a, b, device=best_device).ok


def test_the_bound_follows_the_accumulator_and_the_number_of_terms():
    def in_roundoffs(depth, stored, accumulator):
        ones = np.ones((1, depth), stored)
        return product_bound(ones, ones.T, accumulator).item() / depth * 2**24

    assert 100 <= in_roundoffs(100, "f4", "f4") < 110
    assert 1000 <= in_roundoffs(1000, "f4", "f4") < 1010
    assert 100 <= in_roundoffs(100, "f2", "f2") / 2**13 < 110
    assert 1 <= in_roundoffs(100, "f2", "f4") / 2**13 < 4


@pytest.mark.parametrize("name", FLOAT_FORMATS)
@given(powers=st.tuples(*[st.floats(-1, 0.3)] * 5), depth=lengths, random=generators)
def test_the_bound_holds_from_subnormals_upwards(best_device, name, powers, depth, random):
    decades = 22 if name == "f32" else 3.5
    sizes = (3, depth), (depth, 5), (3, 5), (), ()
    a, b, c, alpha, beta = (
        random.standard_normal(size) * 10 ** (power * decades)
        for size, power in zip(sizes, powers, strict=True)
    )
    assert ops.gemm(a, b, c, float(alpha), float(beta), **FORMATS[name], device=best_device).ok


@pytest.mark.parametrize(("alpha", "beta"), [(1e-44, 0), (0, 1e-44), (1e-60, 1e-60)])
def test_a_factor_that_underflows_in_f32_is_no_fault_of_the_device(best_device, alpha, beta):
    assert ops.gemm([[1e15]], [[1e15]], [[1e30]], alpha, beta, device=best_device).ok


def test_a_sum_that_overflows_on_the_way_is_not_ok(best_device):
    a, b = np.array([[60000, 60000, -60000]], np.float16), np.ones((3, 1), np.float16)
    in_half, in_float = (ops.gemm(a, b, accumulate=t, device=best_device) for t in ("f16", "f32"))
    assert (in_half.output.item(), in_half.ok) == (np.inf, False)
    assert (in_float.output.item(), in_float.ok) == (60000, True)


@pytest.mark.parametrize("variant", ["midgard", "bifrost", "unshaped"])
def test_a_nan_or_an_infinity_reaches_only_its_own_row(best_device, variant):
    a = np.array([[np.nan, 1], [1, 1], [1, -np.inf]])
    run = ops.gemm(a, np.ones((2, 1)), pitch=(2, 1), variant=variant, device=best_device)
    np.testing.assert_array_equal(run.output, [[np.nan], [2], [-np.inf]])
    assert run.ok
    assert replace(run, output=np.zeros_like(run.output)).wrong.all()


def fixed_point_element(row, column, c, alpha, beta, bits, p):
    """The definition, in Python's own integers."""

    def saturated(value, width=bits):
        return max(-(1 << width - 1), min(value, (1 << width - 1) - 1))

    def times(u, v):
        return (u * v + (1 << p - 1)) >> p

    def quantised(factor):
        magnitude = int(abs(Fraction(factor)) * 2**p + Fraction(1, 2))
        return saturated(-magnitude if factor < 0 else magnitude)

    total = 0
    for u, v in zip(row, column, strict=True):
        total = saturated(total + times(u, v), 2 * bits)
    scaled = saturated(times(saturated(total), quantised(alpha)))
    return saturated(scaled + saturated(times(quantised(beta), c)))


@pytest.mark.parametrize("dtype", BITS)
@given(
    shape=st.tuples(st.sampled_from([1, 5]), lengths, lengths), random=generators, data=st.data()
)
def test_fixed_point_follows_its_definition(device, dtype, shape, random, data):
    p = data.draw(st.integers(1, MOST_FRAC_BITS[dtype]))
    ties = st.integers(-9, 9).map(lambda n: (n + 0.5) / 2**p)
    alpha, beta = (data.draw(st.floats(-3, 3) | ties | st.floats(-1e6, 1e6)) for _ in "ab")
    a, b, c = (random_values(random, size, dtype) for size in (shape[:2], shape[1:], shape[::2]))
    run = ops.gemm(a, b, c, alpha, beta, dtype, p, device=device)
    wanted = [
        [
            fixed_point_element(row, column, added, alpha, beta, BITS[dtype], p)
            for column, added in zip(b.T.tolist(), addends, strict=True)
        ]
        for row, addends in zip(a.tolist(), c.tolist(), strict=True)
    ]
    assert run.output.tolist() == run.reference.tolist() == wanted


def worked_cases(dtype):
    """With one fraction bit, so 2 stands for 1. Each is a row, a column, c, alpha, beta, result."""
    top = 2 ** (BITS[dtype] - 1) - 1
    low, half = -top - 1, (top + 1) // 2
    # Six products of low * low pass the accumulator's end. From there, four of low * top and one
    # of low * 4 lead to -1.
    cases = {
        "accumulator": ([low] * 11, [low] * 6 + [top] * 4 + [4], 0, 1, 0, -1),
        "accumulator is wide": ([top, top, -top], [2, 2, 2], 0, 1, 0, top),
        "sum before alpha": ([top, top], [2, 2], 0, 0.5, 0, half),
        "sum downwards": ([low, low], [2, 2], 0, 0.5, 0, -half),
        "alpha times sum": ([half], [2], -1, 3, 1, top - 1),
        "negated minimum": ([low], [2], 0, -1, 0, top),
        "beta times c": ([-1], [2], half, 1, 3, top - 1),
        "last addition": ([top], [2], 1, 1, 1, top),
        "last addition downwards": ([low], [2], -1, 1, 1, low),
        "products round up": ([1, 1, -1], [1, 1, 1], 0, 1, 0, 2),
        "alpha rounds away": ([2], [2], 0, 1.25, 0, 3),
        "negative alpha rounds away": ([2], [2], 0, -1.25, 0, -3),
        "alpha just under a tie": ([2], [2], 0, np.nextafter(0.25, 0), 0, 0),
        "beta rounds away": ([0], [0], 2, 1, -0.25, -1),
        "alpha is clamped": ([1], [2], 0, 1e30, 0, half),
        "beta is clamped": ([0], [0], 1, 1, -1e30, -half),
    }
    return [pytest.param(dtype, case, id=f"{dtype} {name}") for name, case in cases.items()]


@pytest.mark.parametrize(("dtype", "case"), [*worked_cases("qs8"), *worked_cases("qs16")])
def test_fixed_point_rounds_and_saturates_at_each_stage(device, dtype, case):
    row, column, c, alpha, beta, wanted = case
    assert fixed_point_element(row, column, c, alpha, beta, BITS[dtype], 1) == wanted
    for rows in (1, 2):
        operands = [row] * rows, np.c_[column], [[c]] * rows
        run = ops.gemm(*operands, alpha, beta, dtype, 1, device=device)
        assert run.output.tolist() == run.reference.tolist() == [[wanted]] * rows


@pytest.mark.parametrize(
    ("depth", "value", "numbers", "wanted"),
    [
        (1, 1, {"a_offset": 1, "b_offset": 1}, 4),
        (3, 1, {"a_offset": 1, "b_offset": 1}, 12),
        (2, 255, {"multiplier": 16513, "shift": 24}, 128),
        (33025, 255, {"shift": 24}, 127),
        (33025, 255, {"c_offset": 2**31 - 1, "multiplier": 2**31 - 1, "shift": 56}, 127),
        (1, 16, {}, 255),
        (1, 1, {"c_offset": -2}, 0),
    ],
    ids=["K = 1", "odd K", "scaling", "longest sum", "largest scaling", "clamped", "negative"],
)
def test_bytes_gain_no_term_and_never_overflow(device, depth, value, numbers, wanted):
    a = np.full((1, depth), value, np.uint8)
    run = ops.gemm_u8(a, a.T, **numbers, device=device)
    assert run.output.tolist() == run.reference.tolist() == [[wanted]]
