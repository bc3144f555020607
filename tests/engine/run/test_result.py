"""The verdict on a run."""

import numpy as np
import pytest

from kernelscope import Run


@pytest.mark.parametrize(
    ("output", "ok"),
    [
        (np.array([0, 1], np.float32), True),
        (np.array([0, np.nan], np.float32), False),
        (np.array([-0.0, 1], np.float32), False),
        (np.array([0, 1.0000001], np.float32), False),
        (np.array([[0, 1]], np.float32), False),
        (np.array([0, 1], np.float32).view(np.int32), False),
    ],
    ids=["equal", "NaN", "negative zero", "last bit", "shape", "type"],
)
def test_ok_means_the_same_bits_shape_and_type(output, ok):
    assert Run(output, None, (), lambda: np.array([0, 1], np.float32)).ok is ok


@pytest.mark.parametrize(
    ("got", "wanted", "tolerance", "ok"),
    [
        (1.5, 1, 0.5, True),
        (0.5, 1, 0.5, True),
        (1.75, 1, 0.5, False),
        (0.25, 1, 0.5, False),
        (-0.0, 0, 0, True),
        (2, 1, np.nan, False),
        (np.nan, 1, np.inf, False),
        (np.inf, 1, np.inf, False),
        (1, np.nan, np.inf, False),
        (1, np.inf, np.inf, False),
        (-np.inf, np.inf, np.inf, False),
        (np.nan, np.inf, np.inf, False),
        (np.inf, np.inf, np.nan, True),
        (np.nan, np.nan, np.nan, True),
    ],
)
def test_a_tolerance_excuses_only_finite_errors_in_its_own_element(got, wanted, tolerance, ok):
    output, reference = np.float16([100, got]), np.float16([0, wanted])
    run = Run(output, None, (), lambda: reference, lambda: np.array([100, tolerance]))
    assert run.wrong.tolist() == [False, not ok]
    assert run.ok is ok


@pytest.mark.parametrize("reference", [np.ones(1, "f4"), np.ones(2, "f2")], ids=["shape", "type"])
def test_a_tolerance_does_not_excuse_another_shape_or_type(reference):
    assert not Run(np.ones(2, "f4"), None, (), lambda: reference, lambda: np.ones(2)).ok
