"""im2col without a device: the reference, the choice of variant, and what is refused."""

import numpy as np
import pytest

import ops
from kernelscope import InputError
from ops.elements import TYPE_NAMES, Element
from ops.unfold.reference import im2col_reference
from ops.unfold.spec import checked_spec
from ops.unfold.variants import choose_variant

F32 = Element("f32")
FIXED = Element("qs8", frac_bits=3)


def spec_of(shape, window, stride=1, padding=0, dilation=1, bias=False, element=F32):
    return checked_spec(shape, window, stride, padding, dilation, bias, element)


@pytest.mark.parametrize(
    ("shape", "settings", "matrix"),
    [
        ((1, 1, 2, 3), {"window": 2}, [[[1, 2, 4, 5], [2, 3, 5, 6]]]),
        (
            (2, 2, 1, 2),
            {"window": 1, "bias": True},
            [[[1, 3, 1], [2, 4, 1]], [[5, 7, 1], [6, 8, 1]]],
        ),
        (
            (1, 1, 2, 2),
            {"window": 2, "padding": (1, 0, 0, 1)},
            [[[0, 0, 1, 2], [0, 0, 2, 0], [1, 2, 3, 4], [2, 0, 4, 0]]],
        ),
        (
            (1, 1, 3, 4),
            {"window": (1, 2), "stride": (2, 1), "dilation": (1, 2)},
            [[[1, 3], [2, 4], [9, 11], [10, 12]]],
        ),
        (
            (1, 1, 1, 3),
            {"window": (1, 2), "padding": "same", "element": Element("qasymm8", zero_point=99)},
            [[[1, 2], [2, 3], [3, 99]]],
        ),
        ((1, 1, 1, 2), {"window": (1, 2), "bias": True, "element": FIXED}, [[[1, 2, 8]]]),
    ],
    ids=["plain", "batch and bias", "pads", "stride and dilation", "zero point", "fixed point"],
)
def test_the_reference_matches_worked_examples(shape, settings, matrix):
    spec = spec_of(shape, **settings)
    x = np.arange(1, np.prod(shape) + 1, dtype=spec.element.dtype).reshape(shape)
    expected = np.array(matrix, x.dtype)
    np.testing.assert_array_equal(im2col_reference(x, spec), expected, strict=True)
    assert spec.matrix_shape == expected.shape


@pytest.mark.parametrize(
    ("settings", "pads"),
    [
        ({"window": 3}, (1, 1, 1, 1)),
        ({"window": (2, 4)}, (0, 1, 1, 2)),
        ({"window": 3, "stride": 2}, (1, 1, 0, 1)),
        ({"window": 3, "dilation": (2, 1)}, (2, 2, 1, 1)),
        ({"window": 1, "stride": 4}, (0, 0, 0, 0)),
    ],
)
def test_same_padding_puts_the_odd_cell_after(settings, pads):
    assert spec_of((1, 1, 5, 6), padding="same", **settings).padding == pads


@pytest.mark.parametrize(
    ("settings", "variant"),
    [
        ({"window": (12, 13)}, "reduced"),
        ({"window": (12, 13), "element": FIXED}, "reduced"),
        ({"window": (12, 13), "padding": 1}, "generic"),
        ({"window": 1, "stride": (2, 1)}, "1x1"),
        ({"window": 1, "stride": (1, 2)}, "generic"),
        ({"window": 1, "padding": 1}, "generic"),
        ({"window": 1, "element": FIXED}, "generic"),
        ({"window": 3, "padding": 1, "stride": 2}, "3x3"),
        ({"window": 3, "element": Element("qasymm8")}, "3x3"),
        ({"window": 3, "element": FIXED}, "generic_nopad"),
        ({"window": 3, "element": FIXED, "padding": 1}, "generic"),
        ({"window": 3, "dilation": (1, 2)}, "generic"),
        ({"window": 5, "padding": 2}, "5x5"),
        ({"window": 5, "element": FIXED}, "generic_nopad"),
        ({"window": 11}, "11x11"),
        ({"window": 11, "padding": (0, 0, 0, 1)}, "generic"),
        ({"window": 11, "element": FIXED}, "generic_nopad"),
        ({"window": (2, 3)}, "generic_nopad"),
        ({"window": (2, 3), "dilation": 2}, "generic"),
        ({"window": (3, 1)}, "generic"),
        ({"window": 7}, "generic"),
    ],
)
def test_the_first_matching_variant_is_chosen(settings, variant):
    assert choose_variant(spec_of((1, 2, 12, 13), **settings)).name == variant


@pytest.mark.parametrize("name", TYPE_NAMES)
def test_poison_is_not_a_value_that_a_kernel_writes(name):
    element = Element(name)
    assert element.poisoned(1).tobytes() not in (element.zero.tobytes(), element.one.tobytes())


def test_poison_avoids_every_zero_point():
    assert all(Element("qasymm8", zero).poisoned(1)[0] != zero for zero in range(256))


X = np.ones((1, 2, 4, 5), np.float32)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"window": (5, 3)}, "5×3 window does not fit the 4×5 image"),
        ({"dilation": 2}, "dilated to 5×5, does not fit"),
        ({"window": 7, "padding": 1}, "6×7 with its padding"),
        ({"window": 0}, "window must be from 1"),
        ({"window": 2.5}, "window must be a whole number"),
        ({"window": True}, "window must be a whole number"),
        ({"window": (3, 3, 3)}, r"window must be one number or \(y, x\)"),
        ({"stride": (1, 0)}, "stride x must be from 1"),
        ({"stride": 2**40}, "stride must be from 1 to 65,536"),
        ({"dilation": 0}, "dilation must be from 1"),
        ({"padding": -1}, "padding must be from 0"),
        ({"padding": (1, 1)}, "top, bottom, left, right"),
        ({"padding": "full"}, "'valid' or 'same', not 'full'"),
        ({"padding": 5000}, "The matrix would hold .* past the limit"),
        ({"padding": 60000, "stride": 60000}, "The input with its padding.* past the limit"),
        ({"bias": "yes"}, "bias must be True or False"),
        ({"bias": np.ones(2)}, "bias must be True or False"),
        ({"x": X[0]}, r"x must have the axes \(N, C, H, W\)"),
        ({"x": X[:, :0]}, "x is empty"),
        ({"x": [[[[1, 2], [3]]]]}, "x is ragged"),
        ({"x": X.astype(complex)}, "x must hold real numbers"),
        ({"x": None}, "x must hold real numbers"),
        ({"x": np.ma.masked_equal(X, 1)}, "x has masked cells"),
        ({"x": np.broadcast_to(X[0, 0, 0, 0], (1, 1, 10**5, 10**5))}, "x would hold"),
        ({"x": X.astype(np.uint8)}, "x holds uint8.*pass dtype"),
        ({"x": X * 1e5, "dtype": "f16"}, r"x\[0, 0, 0, 0\] is 100000.0, but float16"),
        ({"x": X / 2, "dtype": "qasymm8"}, "0.5, but uint8 holds only whole numbers"),
        ({"x": X * np.nan, "dtype": "qasymm8"}, "nan, but uint8"),
        ({"x": X * 128, "dtype": "qs8", "frac_bits": 1}, "from -128 to 127"),
        ({"dtype": "f64"}, "dtype must be one of f32, f16, qasymm8, qs8, qs16"),
        ({"dtype": "qasymm8", "bias": True}, "qasymm8 has no bias column"),
        ({"dtype": "qasymm8", "zero_point": 256}, "zero_point must be from 0 to 255"),
        ({"zero_point": 3}, "zero_point belongs to qasymm8"),
        ({"zero_point": [1, [2]]}, "zero_point"),
        ({"frac_bits": 3}, "frac_bits belongs to qs8 and qs16"),
        ({"dtype": "qs8"}, "qs8 needs frac_bits"),
        ({"dtype": "qs8", "frac_bits": 7}, "frac_bits must be from 1 to 6"),
        ({"dtype": "qs16", "frac_bits": 15}, "frac_bits must be from 1 to 14"),
        ({"pitch": 4}, "pitch 4 is narrower than a row of the input; use 5"),
        ({"offset": -1}, "offset must be from 0"),
        ({"variant": "7x7"}, "variant must be one of"),
        ({"variant": "5x5"}, "needs a 5×5 window.* 3x3 or generic_nopad or generic"),
        ({"variant": "generic_nopad", "padding": 1}, "needs no padding"),
        ({"portable": "no"}, "portable must be True or False"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_by_name_before_any_device_is_needed(monkeypatch, wrong, message):
    monkeypatch.setenv("KERNELSCOPE_DRIVERS", "")
    with pytest.raises(InputError, match=message):
        ops.im2col(**{"x": X, "window": 3} | wrong)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"local_size": 0}, "local_size must be from 1"),
        ({"local_size": (1, 1, 1, 1)}, "one to three dimensions"),
        ({"local_size": (512, 512)}, "local_size .* is too large"),
        ({"trace": "yes"}, "trace must be True or False"),
        ({"groups": 0}, "add trace=True"),
        ({"trace": True, "groups": 2}, "groups must be from 0 to 1"),
    ],
)
def test_a_bad_launch_setting_is_refused_by_name(best_device, wrong, message):
    with pytest.raises(InputError, match=message):
        ops.im2col(X, 3, device=best_device, **wrong)
