"""conv3x3 against a direct convolution, and its use of local memory."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ops
from ops.lanes import conv3x3
from tests.ops.lane_cases import (
    accesses,
    assert_same_bits,
    assert_true_recordings,
    awkward_values,
    halves_notes,
    local_bytes_of,
    named,
)
from tests.ops.matrix_cases import assert_right, exhaustive, generators, small_integers

FORMS = {"native": {}, "portable": {"portable": True}, "scalar": {"variant": "scalar"}}


def direct(x, w, stride=1, padding=(0, 0, 0, 0)):
    """One dot product for each output pixel."""
    padded = np.pad(x, ((0, 0), (0, 0), padding[:2], padding[2:]))
    down, across = (range(0, length - 2, stride) for length in padded.shape[2:])
    out = [
        [np.einsum("nchw,fchw->nf", padded[..., i : i + 3, j : j + 3], w) for j in across]
        for i in down
    ]
    return np.transpose(out, (2, 3, 0, 1))


def bytes_for(channels, items):
    return 2 * sum(conv3x3.local_halves(8 * items, channels).values())


@st.composite
def layers(draw, items=(1, 3, 8), widest=150):
    """The shapes of x and w, the geometry, and a work-group whose memory may force chunks."""
    padding = draw(st.tuples(*[st.sampled_from([0, 0, 1, 2, 4])] * 2, *[st.integers(0, 11)] * 2))
    extra = draw(st.integers(0, 3)), draw(st.integers(0, 20) | st.integers(21, widest))
    image = np.maximum(1, 3 - np.reshape(padding, (2, 2)).sum(axis=1)) + extra
    batch, channels, filters = (draw(st.integers(1, most)) for most in (2, 5, 3))
    geometry = {"stride": draw(st.integers(1, 2)), "padding": padding}
    size = draw(st.sampled_from(items))
    group = {"local_size": size, "local_bytes": bytes_for(draw(st.integers(1, 5)), size)}
    return (batch, channels, *image), (filters, channels, 3, 3), geometry, group


@pytest.mark.parametrize("form", FORMS)
@given(layer=layers())
def test_small_integers_match_a_direct_convolution(device, form, layer):
    x_shape, w_shape, geometry, group = layer
    x, w = small_integers(x_shape), small_integers(w_shape, 1)
    run = ops.conv3x3(x, w, **geometry, **group, **FORMS[form], device=device)
    assert run.launches[0].kernel == ("conv3x3_scalar" if form == "scalar" else "conv3x3")
    assert run.launches[0].local_size == (group["local_size"], 1, 1)
    np.testing.assert_array_equal(run.output, direct(x, w, **geometry))
    assert_right(run)


@given(layer=layers(), random=generators)
def test_both_forms_give_the_same_bits(device, layer, random):
    x_shape, w_shape, geometry, group = layer
    x, w = (random.standard_normal(shape).astype("f2") for shape in (x_shape, w_shape))
    usual = ops.conv3x3(x, w, **geometry, device=device)
    assert_right(usual)
    for portable in (False, True):
        run = ops.conv3x3(x, w, **geometry, **group, portable=portable, device=device)
        assert run.notes == halves_notes(device, portable)
        assert_same_bits(run.output, usual.output)


@pytest.mark.parametrize("form", ["native", exhaustive("portable")])
@settings(max_examples=15)
@given(layer=layers(items=[2], widest=40), random=generators)
def test_recordings_are_true_and_vectors_aligned(device, form, layer, random):
    x_shape, w_shape, geometry, group = layer
    x, w = (random.standard_normal(shape).astype("f2") for shape in (x_shape, w_shape))
    run = ops.conv3x3(x, w, **geometry, **group, **FORMS[form], device=device, trace=True)
    assert_true_recordings(run)
    trace = run.launches[0].trace
    assert local_bytes_of(trace.launch) <= group["local_bytes"]
    vectors = trace.events[trace.events["lanes"] == 8]
    assert len(vectors)
    assert not (vectors["offset"] % 16).any()


@pytest.mark.exhaustive
def test_the_scalar_kernel_is_truly_recorded(device):
    x, w = small_integers((2, 2, 4, 11)), small_integers((3, 2, 3, 3), 1)
    assert_true_recordings(ops.conv3x3(x, w, 2, 1, **FORMS["scalar"], device=device, trace=True))


@pytest.mark.parametrize(("stride", "vectors", "tails"), [(1, 1, 5), (2, 1, 3)])
def test_neighbours_come_from_aligning_and_the_rest_from_the_tail(
    best_device, stride, vectors, tails
):
    x = np.arange(45).reshape(1, 1, 3, 15)
    run = ops.conv3x3(x, np.ones((1, 1, 3, 3)), stride, device=best_device, trace=True)
    trace = run.launches[0].trace
    loads, watches = accesses(trace, "staged", False), trace.watches
    assert [len(named(trace, loads, name)) for name in ("prev", "next")] == [3 * vectors] * 2
    assert len(named(trace, loads, "pixel")) == 9 * tails

    def halves(rows):
        return np.ascontiguousarray(rows["raw"][:, :16]).view(np.float16)

    np.testing.assert_array_equal(halves(named(trace, loads, "cur")), x[0, 0, :, 1:9])
    for name, columns in [("left", x[0, 0, :, :8]), ("right", x[0, 0, :, 2:10])]:
        np.testing.assert_array_equal(halves(watches[watches["name"] == name]), columns)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("stride", [1, 2])
def test_nan_and_infinity_reach_only_the_windows_that_hold_them(device, form, stride):
    x, w = small_integers((1, 2, 7, 77)).astype(float), small_integers((2, 2, 3, 3), 1)
    x[0, 0, 1, [0, 8, 65]], x[0, 1, 5, [7, 9, 63, 76]] = np.nan, np.inf
    run = ops.conv3x3(x, w, stride, 1, **FORMS[form], device=device)
    np.testing.assert_array_equal(run.output, direct(x, w, stride, (1, 1, 1, 1)))
    assert run.ok


@pytest.mark.parametrize("form", FORMS)
def test_sums_are_kept_in_f32_and_rounded_once(device, form):
    ones = np.ones((1, 512, 3, 11))
    for value, weight, total in [(1, 1, 4608), (2**-24, 1, 4608 * 2**-24), (-4, 4, -np.inf)]:
        run = ops.conv3x3(ones * value, ones[..., :3] * weight, **FORMS[form], device=device)
        assert run.output.ravel().tolist() == [total] * 9
        assert run.ok


def test_one_dropped_term_is_wrong_in_every_element(best_device):
    run = ops.conv3x3(
        small_integers((2, 9, 4, 13)), small_integers((3, 9, 3, 3), 1), device=best_device
    )
    assert run.ok
    assert replace(run, output=run.output - 1).wrong.all()


def test_same_padding_puts_the_odd_cell_after(best_device):
    x, w = small_integers((1, 2, 4, 19)), small_integers((2, 2, 3, 3), 1)
    run = ops.conv3x3(x, w, (2, 2), "same", device=best_device)
    np.testing.assert_array_equal(run.output, direct(x, w, 2, (0, 1, 1, 1)))


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize(("channels", "width"), [(48, 58), (700, 70), (2, 9001)])
def test_shapes_past_the_originals_local_array(device, portable, channels, width):
    x, w = small_integers((1, channels, 3, width)), small_integers((2, channels, 3, 3), 1)
    run = ops.conv3x3(x, w, portable=portable, device=device)
    np.testing.assert_array_equal(run.output, direct(x, w).astype("f2"))
    assert run.ok


@given(channels=st.integers(1, 3000), width=st.integers(3, 300), items=st.integers(1, 256))
def test_local_memory_stays_within_32_kib(best_device, channels, width, items):
    x, w = np.zeros((1, channels, 3, width), "f2"), np.zeros((1, channels, 3, 3), "f2")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conv3x3, "run_job", lambda device, job, *rest: job)
        job = ops.conv3x3(x, w, local_size=items, device=best_device)
    assert 0 < local_bytes_of(job.launches[0]) <= 32 * 1024


@pytest.mark.parametrize("portable", [False, exhaustive(True)])
def test_alignvec_takes_16_bytes_from_any_offset(device, portable):
    halves = awkward_values(np.random.default_rng(0), 16, "f2")
    for offset in range(17):
        run = conv3x3.align_once(halves, offset, device, portable)
        assert run.output.tobytes() == halves.tobytes()[offset : offset + 16]
        assert run.notes == halves_notes(device, portable)
        assert run.ok
        assert_true_recordings(run)
