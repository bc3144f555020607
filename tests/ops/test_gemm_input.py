"""What the GEMM family accepts, and what it says of the rest."""

import numpy as np
import pytest

import ops
from kernelscope import InputError
from tests.ops.matrix_cases import assert_right, small_integers

SHAPES = {
    "interleave": {"a": (5, 3)},
    "transpose": {"b": (5, 3)},
    "gemm": {"a": (5, 3), "b": (3, 6), "c": (5, 6)},
    "gemm_u8": {"a": (5, 3), "b": (3, 6)},
    "add_bias": {"a": (5, 3), "bias": (3,)},
    "locally_connected": {"a": (5, 3), "w": (5, 3, 6)},
    "conv2d": {"x": (2, 2, 4, 3), "w": (5, 2, 3, 3), "bias": (5,)},
}


def arrays_for(operation, stored="f4"):
    shapes = SHAPES[operation].items()
    return {name: abs(small_integers(shape)).astype(stored) for name, shape in shapes}


def call(operation, **keywords):
    usual = {"beta": 2} if operation == "gemm" else {}
    return getattr(ops, operation)(**arrays_for(operation) | usual | keywords)


FORMS = {
    "Fortran": np.asfortranarray,
    "strided": lambda array: array.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "big-endian": lambda array: array.astype(">f4"),
    "float64": lambda array: array.astype(float),
    "lists": lambda array: array.tolist(),
    "lists of integers": lambda array: array.astype(int).tolist(),
}


@pytest.mark.parametrize("operation", SHAPES)
def test_any_form_of_array_gives_the_same_result(best_device, operation):
    usual = call(operation, device=best_device).output
    for form, change in FORMS.items():
        arrays = {name: change(array) for name, array in arrays_for(operation).items()}
        run = call(operation, **arrays, device=best_device)
        np.testing.assert_array_equal(run.output, usual, form, strict=True)
        assert_right(run)


@pytest.mark.parametrize("operation", SHAPES)
def test_the_callers_arrays_are_neither_changed_nor_kept(best_device, operation):
    arrays = arrays_for(operation, "u1" if operation == "gemm_u8" else "f4")
    run = call(operation, **arrays, device=best_device)
    for array, original in zip(arrays.values(), arrays_for(operation).values(), strict=True):
        np.testing.assert_array_equal(array, original)
        array += 1
    assert_right(run)


def halves_but(operation, name):
    return arrays_for(operation, "f2") | {name: arrays_for(operation)[name]}


MIXED = [("gemm", "b"), ("gemm", "c"), ("add_bias", "bias"), ("conv2d", "w"), ("conv2d", "bias")]


@pytest.mark.parametrize(("operation", "name"), MIXED)
def test_f32_is_rounded_to_f16_only_on_request(best_device, operation, name):
    arrays = halves_but(operation, name)
    with pytest.raises(InputError, match=f"is f16 but {name} is f32; convert one, or pass dtype"):
        call(operation, **arrays)
    run = call(operation, **arrays, dtype="f16", device=best_device)
    assert run.output.dtype == np.float16
    assert_right(run)


@pytest.mark.parametrize("value", [2**24 + 1, -(2**24) - 1])
@pytest.mark.parametrize(
    ("operation", "others"), [(ops.interleave, ()), (ops.transpose, ()), (ops.add_bias, ([0],))]
)
def test_whole_numbers_are_not_rounded_unasked(best_device, operation, others, value):
    with pytest.raises(InputError, match="rounds those past 16,777,216; pass dtype as int32"):
        operation([[value]], *others)
    assert operation([[value]], *others, dtype="int32", device=best_device).output[0, 0] == value


QS8 = {"dtype": "qs8", "frac_bits": 3}
REFUSED = {
    "interleave": [({"a": [1, 2]}, r"a must have the axes \(M, K\)"), ({"dtype": "f64"}, "dtype")],
    "transpose": [({"b": [[]]}, "b is empty"), ({"b": [[300]], "dtype": "uint8"}, "0 to 255")],
    "gemm": [
        ({"b": np.ones((4, 6))}, "a is 5×3 and b is 4×6, so their shapes do not match"),
        ({"b": np.ones(3)}, r"b must have the axes \(K, N\)"),
        ({"c": np.ones((6, 5))}, "c is 6×5 but the product is 5×6"),
        ({"c": np.ones((1, 6)), "beta": 0}, "c is 1×6 but the product is 5×6"),
        ({"c": None}, "beta is 2 but there is no c"),
        ({"a": np.ones((9000, 1)), "b": np.ones((1, 9000))}, "product would hold 81,000,000"),
        ({"a": np.ones((5, 3), "i1")}, "a holds int8, whose meaning is not known"),
        ({"c": np.ones((5, 6), "i2")}, "c holds int16, whose meaning is not known"),
        ({"a": np.ones((5, 3), complex)}, "a must hold real numbers"),
        ({"dtype": "qasymm8"}, "for bytes use gemm_u8"),
        ({"dtype": "int8"}, "dtype must be one of f32, f16, qs8, qs16"),
        ({"dtype": "f16", "c": np.full((5, 6), 1e5)}, r"c\[0, 0\] is 100000.0, but float16"),
        (QS8 | {"b": np.full((3, 6), 0.5)}, r"b\[0, 0\] is 0.5, but int8"),
        ({"dtype": "qs8"}, "qs8 needs frac_bits"),
        (QS8 | {"frac_bits": 0}, "frac_bits must be from 1 to 6"),
        (QS8 | {"frac_bits": 7}, "frac_bits must be from 1 to 6"),
        (QS8 | {"frac_bits": 2.0}, "frac_bits must be a whole number"),
        ({"dtype": "qs16", "frac_bits": 15}, "frac_bits must be from 1 to 14"),
        ({"frac_bits": 3}, "frac_bits belongs to qs8 and qs16"),
        ({"alpha": np.nan}, "alpha must be a finite number"),
        ({"alpha": "2"}, "alpha must be a finite number"),
        ({"alpha": 1e39}, r"alpha is 1e\+39, but float32"),
        ({"beta": np.inf}, "beta must be a finite number"),
        ({"beta": None}, "beta must be a finite number"),
        ({"accumulate": "f16"}, "accumulate must be f32 for f32"),
        ({"dtype": "f16", "accumulate": "f64"}, "accumulate must be f16 or f32 for f16"),
        (QS8 | {"accumulate": "f32"}, "accumulate belongs to f16, not qs8"),
        ({"dtype": "f16", "variant": "bifrost"}, "bifrost variant takes f32, not f16"),
        ({"pitch": (3, 5, 6)}, "pitch 5 is narrower than a row of b; use 6"),
        ({"pitch": (3, 6, 5)}, "pitch 5 is narrower than a row of c; use 6"),
        ({"pitch": (3, 6)}, r"pitch must be one number or \(a, b, c\)"),
    ],
    "gemm_u8": [
        ({"b": np.ones((4, 6))}, "shapes do not match"),
        ({"a": np.full((5, 3), -1)}, "from 0 to 255"),
        ({"a": np.ones((1, 33026)), "b": np.ones((33026, 1))}, "K = 33,026.* overflow 32 bits"),
        ({"a_offset": -30000, "b_offset": 30000}, "overflow 32 bits"),
        ({"b_offset": 1.5}, "b_offset must be a whole number"),
        ({"c_offset": 2**31}, "c_offset must be from"),
        ({"multiplier": 2**31}, "multiplier must be from"),
        ({"shift": -1}, "shift must be from 0 to 63"),
        ({"shift": 64}, "shift must be from 0 to 63"),
        ({"variant": "bifrost"}, "bifrost variant takes f32"),
    ],
    "add_bias": [
        ({"bias": [1, 2]}, "bias has 2 values but a has 3 columns"),
        ({"bias": [[1, 2, 3]]}, r"bias must have the axes \(N\)"),
        ({"a": np.ones((5, 3), "i1"), "bias": [1, 2, 300]}, r"bias\[2\] is 300, but int8"),
        ({"a": np.ones((5, 3), "i4"), "frac_bits": 3}, "belongs to qs8 and qs16, not int32"),
        ({"dtype": "int8", "frac_bits": 3}, "belongs to qs8 and qs16, not int8"),
        ({"dtype": "qs16"}, "qs16 needs frac_bits"),
    ],
    "locally_connected": [
        ({"w": np.ones((4, 3, 6))}, "w must be 5×3×N"),
        ({"w": np.ones((5, 2, 6))}, "w must be 5×3×N"),
        ({"w": np.ones((3, 6))}, r"w must have the axes \(M, K, N\)"),
    ],
    "conv2d": [
        ({"w": np.ones((5, 3, 3, 3))}, "x has 2 channels but each filter of w has 3"),
        ({"w": np.ones((5, 2, 3, 4))}, "3×4 window does not fit the 4×3 image"),
        ({"bias": [1]}, "bias has 1 value but w has 5 filters"),
        ({"bias": True}, r"bias must have the axes \(F\)"),
        ({"stride": 0}, "stride must be from 1"),
        ({"dtype": "qasymm8"}, "dtype must be one of f32, f16, qs8, qs16"),
        ({"accumulate": "f16"}, "accumulate must be f32"),
    ],
}
REFUSED_BY_ALL = [
    ({"pitch": 2}, "pitch 2 is narrower than a row of .*; use 3"),
    ({"pitch": 3.5}, "pitch must be a whole number"),
    ({"pitch": 2**26}, "past the limit"),
    ({"offset": -1}, "offset must be from 0"),
    ({"variant": "fast"}, "variant.* 'fast'"),
    ({"portable": "no"}, "portable must be True or False"),
]


@pytest.mark.parametrize(
    ("operation", "wrong", "message"),
    [(name, *case) for name, cases in REFUSED.items() for case in cases + REFUSED_BY_ALL],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_by_name_before_any_device_is_needed(
    monkeypatch, operation, wrong, message
):
    monkeypatch.setenv("KERNELSCOPE_DRIVERS", "")
    with pytest.raises(InputError, match=message):
        call(operation, **wrong)


@pytest.mark.parametrize("operation", SHAPES)
@pytest.mark.parametrize(
    ("wrong", "error", "message"),
    [
        ({"local_size": (2, 2, 2)}, InputError, "too many dimensions; use 2"),
        ({"local_size": 2**20}, InputError, "too large for"),
        ({"groups": 0}, InputError, "add trace=True"),
        ({"groups": 99, "trace": True}, InputError, "groups must be from 0"),
        ({"tarce": True}, TypeError, "unexpected keyword argument 'tarce'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_launch_setting_is_refused_by_name(best_device, operation, wrong, error, message):
    with pytest.raises(error, match=message):
        call(operation, **wrong, device=best_device)
