"""binarize: its comparisons, masks, chunks and tails."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from ops.lanes import binarize
from ops.options import Options
from tests.ops.lane_cases import (
    EVERY_HALF,
    accesses,
    assert_same_bits,
    assert_true_recordings,
    awkward_values,
    halves_notes,
    local_bytes_of,
    named,
    special_values,
)
from tests.ops.matrix_cases import exhaustive, generators


@st.composite
def cases(draw, items=(1, 3, 8)):
    """Thresholds are taken from x, so ties occur."""
    shape = [draw(st.integers(1, most)) for most in (2, 3, 6, 45)]
    random = draw(generators)
    x = awkward_values(random, shape, "f2")
    return {
        "x": x,
        "threshold": random.choice(x.ravel(), draw(st.sampled_from([None, shape[1]]))),
        "switch_out": draw(st.booleans()),
        "local_size": draw(st.sampled_from(items)),
        "local_bytes": draw(st.integers(16, 64) | st.integers(65, 600)),
    }


@pytest.mark.parametrize("variant", binarize.VARIANTS)
@given(case=cases())
def test_both_forms_give_the_references_bits(device, variant, case):
    for portable in (False, True):
        run = ops.binarize(**case, variant=variant, portable=portable, device=device)
        assert run.notes == halves_notes(device, portable)
        assert run.launches[0].local_size == (case["local_size"], 1)
        assert_same_bits(run.output, run.reference)
        assert run.ok


@pytest.mark.parametrize(("variant", "portable"), [("scalar", False), exhaustive("vector", True)])
@given(case=cases(items=[3]))
def test_recordings_are_true_and_only_a_rows_end_is_a_tail(device, variant, portable, case):
    run = ops.binarize(**case, variant=variant, portable=portable, device=device, trace=True)
    assert_true_recordings(run)
    trace, width = run.launches[0].trace, case["x"].shape[3]
    assert local_bytes_of(trace.launch) <= case["local_bytes"]
    loads, rows = accesses(trace, "chunk", False), case["x"].size // width
    assert named(trace, loads, "v")["lanes"].tolist() == [8] * (width // 8 * rows)
    assert len(named(trace, loads, "x")) == width % 8 * rows


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("variant", binarize.VARIANTS)
@pytest.mark.parametrize("width", [16, 4], ids=["vectors", "tails"])
def test_every_half_against_each_special_threshold(device, width, variant, portable):
    thresholds = special_values("f2")
    x = np.tile(EVERY_HALF.reshape(-1, width), (1, len(thresholds), 1, 1))
    run = ops.binarize(x, thresholds, variant=variant, portable=portable, device=device)
    with np.errstate(invalid="ignore"):
        is_low = EVERY_HALF.astype(float) <= thresholds.astype(float)[:, None]
    np.testing.assert_array_equal(run.output.reshape(is_low.shape), np.where(is_low, -1, 1))
    assert run.ok


@pytest.mark.parametrize(("switch_out", "sign"), [(False, 1), (True, -1)])
def test_ties_are_low_and_nan_is_high(best_device, switch_out, sign):
    row = [0.0, -0.0, 2**-24, -(2**-24), np.nan, np.inf, -np.inf] * 2
    run = ops.binarize([[[row]]], -0.0, switch_out, device=best_device)
    assert (sign * run.output).ravel().tolist() == [-1, -1, 1, -1, 1, 1, -1] * 2
    assert run.ok


def test_a_threshold_is_rounded_like_the_values(best_device):
    run = ops.binarize([[[[0.3]], [[0.3]]]], [0.3, 0.2998], device=best_device)
    assert run.output.ravel().tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("variant", "true", "mask"),
    [("scalar", 1, -1), exhaustive("vector", -1, -1), exhaustive(binarize.MIXED_UP, -1, 1)],
)
def test_a_comparison_becomes_a_mask(best_device, variant, true, mask):
    x = np.arange(8, dtype="f2").reshape(1, 1, 1, 8)
    options = Options(best_device, trace=True, variant=variant)
    run = binarize.run_binarize(x, np.array([2], "f2"), False, 64, options)
    watched = {watch["name"]: watch["value"].tolist() for watch in run.launches[0].trace.watches}
    assert (watched["c"], watched["mask"]) == ([true] * 3 + [0] * 5, [mask] * 3 + [0] * 5)


def test_the_mixed_up_form_is_wrong_wherever_a_vector_compares_true(device):
    x = np.array([-1, 1] * 5, "f2").reshape(1, 1, 1, 10)
    options = Options(device, variant=binarize.MIXED_UP)
    run = binarize.run_binarize(x, np.zeros(1, "f2"), False, 64, options)
    assert not run.ok
    assert np.flatnonzero(run.wrong).tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize("plane", [(124, 124), (301, 203), (2, 16_256), (2, 16_257), (3, 40_003)])
def test_planes_and_rows_past_local_memory(device, monkeypatch, plane):
    x = awkward_values(np.random.default_rng(0), (1, 2, *plane), "f2")
    for portable in (False, True):
        assert ops.binarize(x, [0.5, -1], portable=portable, device=device).ok
    monkeypatch.setattr(binarize, "run_job", lambda device, job, *rest, notes: job)
    assert 0 < local_bytes_of(ops.binarize(x, 0, device=device).launches[0]) <= 32 * 1024
