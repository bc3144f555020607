"""concat: its result, and where its head, blocks and tail fall."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ops
from ops.elements import Element
from ops.lanes import concat
from ops.sources import load_program
from tests.ops.lane_cases import (
    EVERY_HALF,
    accesses,
    assert_same_bits,
    assert_true_recordings,
    awkward_values,
    named,
    special_values,
)
from tests.ops.matrix_cases import exhaustive, generators

RECORDED_FORMS = [("f2", False), ("f4", True), exhaustive("f4", False), exhaustive("f2", True)]


def has_blocks(device, dtype="f2"):
    # PoCL 5 and 6 list extensions that they lack in part.
    if device.platform == "PoCL" and "cl_intel_subgroups" in device.extensions:
        return concat.has_working_blocks(device, Element({"f2": "f16", "f4": "f32"}[dtype]))
    return {"cl_intel_subgroups", "cl_intel_subgroups_short"} <= device.extensions


def numbered(sizes, dtype, batch=1):
    """Inputs of these lengths, whose output counts up."""
    whole = np.arange(batch * sum(sizes)).astype(dtype).reshape(batch, -1, 1, 1)
    return np.split(whole, np.cumsum(sizes)[:-1], axis=1)


@st.composite
def inputs(draw, dtype):
    batch, height, width = (draw(st.integers(1, most)) for most in (3, 5, 9))
    channels = draw(st.lists(st.integers(1, 4) | st.integers(5, 19), min_size=1, max_size=4))
    random = draw(generators)
    return [awkward_values(random, (batch, count, height, width), dtype) for count in channels]


activations = st.fixed_dictionaries(
    {"activation": st.sampled_from(concat.ACTIVATIONS), "slope": st.sampled_from([0.01, -2, 0.3])}
)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@given(keywords=activations, data=st.data())
def test_both_forms_give_the_references_bits(device, dtype, keywords, data):
    xs = data.draw(inputs(dtype))
    for portable in (False, True):
        run = ops.concat(xs, **keywords, portable=portable, device=device)
        with_blocks = has_blocks(device, dtype) and not portable
        assert run.notes == (concat.INTEL if with_blocks else concat.PORTABLE,)
        assert len(run.launches) == len(xs)
        assert run.output.dtype == dtype
        assert_same_bits(run.output, run.reference)
        assert run.ok


@pytest.mark.parametrize(("dtype", "portable"), RECORDED_FORMS)
@given(keywords=activations, data=st.data())
def test_each_element_is_written_exactly_once(device, dtype, portable, keywords, data):
    xs = data.draw(inputs(dtype))
    run = ops.concat(xs, **keywords, portable=portable, device=device, trace=True)
    assert_true_recordings(run)


def defined_work(start, size):
    """(path, group, lane, element) for one run, in the words of the definition."""
    a = -start % 16 if size > 128 + -start % 16 else 0
    work = [("head", 0, lane, lane) for lane in range(a)]
    for group, first in enumerate(range(a, size, 128)):
        covered = range(size)[first : first + 128]
        if first + 128 < size:
            work += [("block", group, lane, i) for lane in range(16) for i in covered[lane::16]]
        else:
            work += [("tail", group, place // 8, i) for place, i in enumerate(covered)]
    return work


def elements_of(events, itemsize):
    """(event, element) for each component."""
    for event in events:
        for component in range(event["lanes"]):
            yield event, int(event["offset"] + component * event["stride"]) // itemsize


@pytest.mark.parametrize(("dtype", "portable"), RECORDED_FORMS)
def test_head_block_and_tail_fall_where_defined(device, dtype, portable):
    keywords = {"portable": portable, "device": device, "trace": True, "groups": {1: None}}
    itemsize = np.dtype(dtype).itemsize
    for start, a in [(16, 0), (1, 15), (6, 10), (31, 1)]:
        for size in (1, 128, 127 + a, 128 + a, 129 + a, 256 + a, 257 + a):
            xs = numbered([start, size], dtype, batch=2)
            trace = ops.concat(xs, **keywords).launches[1].trace
            assert trace.local_size == (16, 1)
            loads, stores, groups = [], [], trace.group_count // 2
            for item, place in enumerate([start, 2 * start + size]):
                for path, group, lane, i in defined_work(place, size):
                    loads.append((path, item * groups + group, lane, item * size + i))
                    stores.append((item * groups + group, lane, place + i))
            assert sorted(loads) == sorted(
                (trace.sites[event["site"]].name, event["group"], event["lane"], i)
                for event, i in elements_of(accesses(trace, "src", False), itemsize)
            )
            assert sorted(stores) == sorted(
                (event["group"], event["lane"], i)
                for event, i in elements_of(accesses(trace, "dst", True), itemsize)
            )


@pytest.fixture
def block_device(best_device, missing):
    return best_device if has_blocks(best_device) else missing("no device has block accesses")


@pytest.mark.parametrize(
    ("dtype", "start", "read_lanes"), [("f2", 2, 8), ("f2", 1, 1), ("f4", 1, 8)]
)
def test_blocks_are_real_unless_a_read_is_off_a_word(block_device, dtype, start, read_lanes):
    run = ops.concat(numbered([start, 144], dtype), device=block_device, trace=True)
    trace, itemsize = run.launches[1].trace, run.output.itemsize
    reads = named(trace, trace.events, "block")
    assert reads["lanes"].tolist() == [read_lanes] * (128 // read_lanes)
    writes = accesses(trace, "dst", True)
    writes = writes[writes["lanes"] == 8]
    assert (writes["offset"] // itemsize).tolist() == list(range(16, 32))
    assert set(writes["stride"]) == {16 * itemsize}
    np.testing.assert_array_equal(writes["value"].T.ravel(), np.arange(16, 144))
    assert run.ok


@pytest.mark.parametrize("dtype", ["f2", "f4"])
def test_no_block_write_is_misaligned_in_a_run_too_short_to_align(block_device, dtype):
    widths = []
    for start in range(1, 16):
        run = ops.concat(numbered([start, 129], dtype), device=block_device, trace=True)
        stores = accesses(run.launches[1].trace, "dst", True)
        blocks = stores[(stores["lanes"] == 8) & (stores["lane"] == 0)]
        assert not (blocks["offset"] % 16).any()
        assert run.ok
        widths.append(len(blocks))
    assert sum(widths) == 15 * run.output.itemsize // 16


BROKEN_BLOCKS = {
    "does not build": "#define block_read(p) unknown(p)\n#define block_write(p, v)",
    "writes nothing": "#define block_read(p) ((Element8)0)\n#define block_write(p, v)",
    # Right on its own, but not after the plain loads of an odd index.
    "eight in a row": (
        "#define block_read(p) vload8(get_local_id(0), p)\n"
        "#define block_write(p, v) vstore8(v, get_local_id(0), p)"
    ),
}


@pytest.mark.parametrize("fault", BROKEN_BLOCKS)
def test_a_failed_trial_falls_back(best_device, monkeypatch, request, fault):
    def with_broken_blocks(*args):
        program = load_program(*args)
        ours = program.source[program.source.index("// With Intel's") :].partition("#endif")[0]
        source = program.source.replace(ours + "#endif", BROKEN_BLOCKS[fault])
        hint = "__attribute__((intel_reqd_sub_group_size(SUB_GROUP)))"
        return replace(program, source=source.replace(hint, ""))

    monkeypatch.setattr(concat, "load_program", with_broken_blocks)
    monkeypatch.setitem(concat._EXTENSIONS, "f16", min(best_device.extensions))
    concat.has_working_blocks.cache_clear()
    request.addfinalizer(concat.has_working_blocks.cache_clear)
    run = ops.concat(numbered([1, 300], "f2"), device=best_device)
    assert run.notes == (concat.PORTABLE,)
    assert run.ok


def test_a_device_without_the_extension_gets_no_trial(best_device, monkeypatch):
    monkeypatch.delattr(concat, "run_job")
    assert not concat.has_working_blocks(
        replace(best_device, extensions=frozenset()), Element("f32")
    )


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize("portable", [False, True])
def test_activations_change_only_what_is_below_zero(device, dtype, portable):
    values = EVERY_HALF if dtype == "f2" else special_values(dtype).repeat(19)
    xs = np.split(values.reshape(1, -1, 1, 1), [3], axis=1)
    with np.errstate(invalid="ignore"):
        changes = {"none": values, "relu": np.zeros_like(values), "leaky_relu": values / 4}
    for activation, changed in changes.items():
        run = ops.concat(xs, activation, 0.25, portable=portable, device=device)
        assert_same_bits(run.output.ravel(), np.where(values < 0, changed, values))
        assert run.ok


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_a_slope_of_zero_makes_nan_of_minus_infinity(device, dtype):
    x = np.array([-np.inf, -2, 3], dtype).reshape(1, 1, 1, 3)
    run = ops.concat([x], "leaky_relu", 0, device=device)
    np.testing.assert_array_equal(run.output.ravel(), [np.nan, 0, 3])
    assert run.ok


@pytest.mark.parametrize("activation", concat.ACTIVATIONS)
def test_a_lost_sign_of_zero_is_wrong(best_device, activation):
    run = ops.concat([[[[[-0.0, 1]]]]], activation, device=best_device)
    assert replace(run, output=abs(run.output)).wrong.ravel().tolist() == [True, False]
