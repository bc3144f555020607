"""im2col's kernels against NumPy, and their recordings against what they computed."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ops
from kernelscope_engine.run.running import run_job
from ops.elements import Element
from ops.unfold.im2col import plan_im2col
from ops.unfold.reference import im2col_reference
from ops.unfold.spec import checked_spec
from tests.ops.unfold_cases import OTHER_PAIRS, USUAL_TYPE, im2col_cases, random_tensor, usual_case

PAIRS = [
    *USUAL_TYPE.items(),
    *(pytest.param(*pair, marks=pytest.mark.exhaustive) for pair in OTHER_PAIRS),
]


def assert_right(run):
    assert run.output.dtype == run.reference.dtype
    np.testing.assert_array_equal(run.output, run.reference, strict=True)
    assert not np.isnan(run.output).any()
    assert run.ok


def assert_true_recording(run):
    """No fault, the plain kernel's output, and stores that alone rebuild every cell of it."""
    trace = run.launches[0].trace
    assert trace.findings == []
    assert trace.buffers["dst"].tobytes() == run.output.tobytes()
    stores = trace.events[trace.events["is_store"]]
    assert set(stores["buffer"]) == {"dst"}
    rebuilt = np.full(run.output.nbytes, -1)
    for offset, size, raw in zip(stores["offset"], stores["size"], stores["raw"], strict=True):
        rebuilt[offset : offset + size] = raw[:size]
    assert np.array_equal(rebuilt, run.output.view(np.uint8).ravel())


@pytest.mark.parametrize(("variant", "dtype"), PAIRS)
@settings(max_examples=20)
@given(data=st.data())
def test_any_shape_is_right_and_truly_recorded(device, variant, dtype, data):
    run = ops.im2col(**data.draw(im2col_cases(variant, dtype)), device=device, trace=True)
    assert run.launches[0].kernel == f"im2col_{variant}"
    assert_right(run)
    assert_true_recording(run)


@pytest.mark.parametrize(
    ("variant", "changed", "loads", "stores"),
    [
        ("reduced", {}, [1], [1]),
        ("1x1", {}, [4], [1, 1, 1, 1]),
        ("3x3", {}, [3, 3, 3], [8, 1]),
        ("5x5", {}, [4, 1] * 5, [8, 2, 8, 2, 4, 1]),
        ("11x11", {}, [8, 3] * 11, [8, 3] * 11),
        ("generic_nopad", {}, [4, 3] * 2, [4, 3] * 2),
        ("generic_nopad", {"window": (1, 9)}, [4, 4, 1], [4, 4, 1]),
        ("generic_nopad", {"window": (3, 2)}, [2] * 3, [2] * 3),
        ("generic", {}, [1] * 2, [1] * 6),  # four of its six cells are padding
    ],
)
def test_each_variant_has_its_own_vector_widths(best_device, variant, changed, loads, stores):
    run = ops.im2col(**usual_case(variant) | changed, device=best_device, trace=True)
    events = run.launches[0].trace.events
    first = events[events["item"] == 0]
    assert first["lanes"][~first["is_store"]].tolist() == loads
    assert first["lanes"][first["is_store"]].tolist() == stores
    assert np.array_equal(first["size"], first["lanes"] * run.output.itemsize)


def test_padding_is_loaded_as_poison_and_then_masked(best_device):
    x = np.arange(1.0, 10).reshape(1, 1, 3, 3)
    trace = ops.im2col(x, 3, padding=1, device=best_device, trace=True).launches[0].trace
    loaded = trace.events[trace.events["item"] == 0]["value"][:3, :3]
    watched = trace.watches[trace.watches["item"] == 0]
    assert np.isnan(loaded).tolist() == [[1, 1, 1], [1, 0, 0], [1, 0, 0]]
    assert watched["name"].tolist() == ["at", "r0", "r1", "r2"]
    assert watched["value"][1:].tolist() == [[0, 0, 0], [0, 1, 2], [0, 4, 5]]


def test_f16_moved_as_ushort_is_recorded_as_numbers(best_device):
    x = np.array([[[[0.5, -2.25]]]], np.float16)
    run = ops.im2col(x, 1, variant="generic", device=best_device, trace=True)
    assert run.launches[0].trace.events["value"][:, 0].tolist() == [0.5, 0.5, -2.25, -2.25]


def test_pitch_and_offset_place_the_loads(best_device):
    run = ops.im2col(
        np.ones((1, 1, 3, 3)), 3, variant="3x3", pitch=10, offset=2, trace=True, device=best_device
    )
    events = run.launches[0].trace.events
    assert events["offset"][~events["is_store"]].tolist() == [8, 48, 88]


def test_every_device_makes_the_same_recording(device, best_device):
    ours, theirs = (
        ops.im2col(**usual_case("3x3"), device=each, trace=True).launches[0].trace
        for each in (device, best_device)
    )
    fields = ["item", "group", "lane", "order", "line", "buffer", "offset", "size"]
    assert ours.events[fields].tolist() == theirs.events[fields].tolist()
    assert np.array_equal(ours.events["raw"], theirs.events["raw"])


@pytest.mark.parametrize(
    "local_size", [(3, 2, 2), *(pytest.param(n, marks=pytest.mark.exhaustive) for n in (1, 64))]
)
def test_the_work_group_size_does_not_change_the_result(device, local_size):
    run = ops.im2col(**usual_case("3x3"), local_size=local_size, device=device, trace=True)
    assert run.launches[0].local_size == (*np.atleast_1d(local_size), 1, 1)[:3]
    assert_right(run)
    assert_true_recording(run)


def test_alexnet_conv1_is_checked_in_full_and_recorded_in_part(device):
    x = random_tensor((1, 3, 227, 227))
    run = ops.im2col(x, 11, stride=4, device=device, trace=True, groups=range(8, 10))
    trace = run.launches[0].trace
    assert (run.launches[0].kernel, run.output.shape) == ("im2col_11x11", (1, 55 * 55, 363))
    assert_right(run)
    assert trace.findings == []
    assert np.bincount(trace.events["group"])[8:].tolist() == [32 * 44, 32 * 44]
    assert len(trace.events) == 2 * 32 * 44
    assert np.array_equal(trace.buffers["dst"], run.output)


def test_changing_an_index_changes_the_recording(best_device):
    x = random_tensor((1, 1, 4, 5))
    spec = checked_spec(x.shape, 3, 1, 0, 1, False, Element("f32"))
    job = plan_im2col(spec, None, None, 0).job(x, best_device, None)
    (launch,) = job.launches
    source = launch.program.source.replace("(y + 2) *", "(y + 3) *")
    edited = replace(launch, program=replace(launch.program, source=source))
    # The plain kernel also runs, so it gets a spare row to read.
    buffers = {**job.buffers, "src": np.pad(job.buffers["src"], (0, 5))}
    before, after = (
        run_job(
            best_device,
            replace(job, launches=[each], buffers=buffers),
            lambda: im2col_reference(x, spec),
            trace=True,
            groups=None,
        )
        for each in (launch, edited)
    )
    old, new = before.launches[0].trace.events, after.launches[0].trace.events
    is_edited = np.array(["y + 3" in source.split("\n")[line - 1] for line in new["line"]])
    assert is_edited.sum() == 6
    assert np.array_equal(new["offset"] - old["offset"], is_edited * 5 * 4)
    assert (before.ok, after.ok) == (True, False)


def test_a_new_shape_needs_no_build(device):
    ops.im2col(**usual_case("3x3"), device=device, trace=True)
    x = random_tensor((3, 1, 9, 6))
    run = ops.im2col(x, 3, stride=2, padding="same", pitch=11, device=device, trace=True)
    assert run.ok
    assert not run.launches[0].built


def test_special_values_are_copied_bit_for_bit(device):
    bits = np.array([0x7F800001, 0xFFC01234, 0x80000000, 0xFF800000, 1], np.uint32)
    run = ops.im2col(bits.view(np.float32).reshape(1, 1, 1, 5), 1, device=device)
    assert run.output.view(np.uint32).ravel().tolist() == bits.tolist()
    assert run.ok


X = np.random.default_rng(0).integers(-99, 99, (2, 3, 4, 5)).astype(np.float32)


@pytest.mark.parametrize(
    "x",
    [
        np.asfortranarray(X),
        X.repeat(2, axis=3)[..., ::2],
        X[:, :, ::-1].copy()[:, :, ::-1],
        X.astype(">f4"),
        X.astype(np.float64),
        X.tolist(),
        X.astype(int).tolist(),
    ],
    ids=["Fortran", "strided", "reversed", "big-endian", "float64", "lists", "lists of integers"],
)
def test_any_form_of_array_gives_the_same_matrix(best_device, x):
    run, usual = (ops.im2col(each, 3, padding=1, device=best_device) for each in (x, X))
    assert_right(run)
    np.testing.assert_array_equal(run.output, usual.output, strict=True)


def test_the_reference_is_of_the_input_as_it_was(best_device):
    x = X.copy()
    run = ops.im2col(x, 3, device=best_device)
    x += 1
    assert_right(run)
