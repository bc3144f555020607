"""The GEMM family under Oclgrind, on ragged shapes whose vectors overhang."""

import pytest

import ops
from tests.ops.matrix_cases import FORMATS, exhaustive, small_integers

A, B, C = small_integers((5, 7)), small_integers((7, 19), 1), small_integers((5, 19), 2)


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        *(("f32", variant) for variant in ("midgard", "bifrost", "unshaped")),
        ("f16 emulated", "midgard"),
        *(exhaustive(name, "midgard") for name in ("f16 in f32", "qs8", "qs16")),
    ],
)
def test_each_product_is_clean(oclgrind, complaints, name, variant):
    keywords = FORMATS[name] | {"variant": variant, "device": oclgrind}
    for rows in (1, 5):
        for place in ({}, {"pitch": (7, 19, 19), "offset": (1, 2, 3)}):
            assert ops.gemm(A[:rows] * 7, B * 5, C[:rows], 2, -1, **keywords, **place).ok
    assert complaints() == ""


@pytest.mark.parametrize(
    ("operation", "args"),
    [
        (ops.gemm_u8, (abs(A), abs(B), -1, 2, 3, 5, 1)),
        (ops.add_bias, (A, A[0])),
        (ops.locally_connected, (A, small_integers((5, 7, 6)))),
        (ops.conv2d, (small_integers((2, 1, 3, 7)), small_integers((5, 1, 3, 3)), A[:, 0], 1, 1)),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_other_operation_is_clean(oclgrind, complaints, operation, args):
    for pitch in (None, 7):
        assert operation(*args, pitch=pitch, device=oclgrind).ok
    assert complaints() == ""
