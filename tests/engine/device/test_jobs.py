"""Jobs of several launches, work sizes, and the verdict on a run."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from kernelscope import InputError, Run
from kernelscope_engine.device.launch import (
    Buffer,
    Job,
    Launch,
    Program,
    cover,
    with_original_lines,
)
from kernelscope_engine.run.running import run_job
from kernelscope_engine.tracing.record.groups import groups_by_launch
from ops.sources import load_program


def copy(source, destination):
    args = {"src": Buffer(source), "dst": Buffer(destination), "vectors": np.int32(3)}
    return Launch(load_program("primer", "copy4", {}), "copy4", (4,), (2,), args)


def test_each_launch_sees_what_the_last_one_left(best_device):
    values = np.arange(12, dtype=np.float32)
    buffers = {"a": values, "b": np.zeros_like(values), "c": np.zeros_like(values)}
    job = Job(buffers, [copy("a", "b"), copy("b", "c")], "c")
    run = run_job(best_device, job, lambda: values, trace=True, groups=iter([1]))
    assert run.ok
    for launch in run.launches:
        assert launch.trace.events["value"].tolist() == [[8, 9, 10, 11]] * 2


def test_work_sizes_are_rounded_up_to_whole_groups(best_device):
    roomy = replace(best_device, max_group_size=64, max_group_shape=(64, 64, 64))
    assert cover(roomy, (9, 4), None, (8, 4)) == ((16, 4), (8, 4))
    assert cover(roomy, (9, 4), 5, (8, 4)) == ((10, 4), (5, 1))
    assert cover(replace(roomy, max_group_size=1), (9, 4), None, (8, 4)) == ((9, 4), (1, 1))
    with pytest.raises(InputError, match="too many dimensions"):
        cover(roomy, (9, 4), (1, 1, 1), (8, 4))


def test_a_buffer_past_the_devices_limit_is_refused_by_name(best_device):
    job = Job({"a": np.zeros(12, np.float32)}, [], "a")
    with pytest.raises(InputError, match="a needs 48 bytes"):
        run_job(replace(best_device, max_buffer_bytes=47), job, lambda: None, False, None)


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


def test_the_reference_and_the_tolerance_are_computed_once_on_first_use(best_device):
    values = np.arange(12, dtype=np.float32)
    reference, tolerance = Mock(return_value=values), Mock(return_value=np.zeros(12))
    run = run_job(best_device, Job({"a": values}, [], "a"), reference, False, None, tolerance)
    assert (reference.call_count, tolerance.call_count) == (0, 0)
    assert run.ok
    assert run.reference.shape == run.tolerance.shape
    assert (reference.call_count, tolerance.call_count) == (1, 1)


@pytest.mark.parametrize(
    ("groups", "recorded"),
    [
        (None, [[0, 1], [0, 1, 2, 3]]),
        (3, [[], [3]]),
        ([2, 1, 2], [[1], [1, 2]]),
        (range(1, 3), [[1], [1, 2]]),
        (slice(-1, None), [[1], [3]]),
        (slice(None, 1, -1), [[], [2, 3]]),
        ({1: [3, 0]}, [None, [0, 3]]),
        ({0: None, np.int64(1): slice(1)}, [[0, 1], [0]]),
    ],
    ids=str,
)
def test_each_launch_records_the_chosen_groups_that_it_has(groups, recorded):
    chosen = groups_by_launch(groups, [2, 4])
    assert [None if each is None else each.tolist() for each in chosen] == recorded


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (4, "groups must be from 0 to 3"),
        ([], "groups is empty"),
        (slice(4, None), "groups is empty"),
        ({}, "groups is empty; choose launches from 0 to 1"),
        ({2: 0}, "A launch in groups must be from 0 to 1"),
        ({"copy4": 0}, "A launch in groups must be a whole number"),
        ({0: 2}, "groups must be from 0 to 1"),
        ({0: {1: 0}}, "groups is a dict where one launch is meant"),
    ],
    ids=str,
)
def test_groups_that_no_launch_has_are_refused(groups, message):
    with pytest.raises(InputError, match=message):
        groups_by_launch(groups, [2, 4])


def test_a_launch_with_none_of_the_groups_still_runs_and_has_an_empty_recording(best_device):
    values = np.arange(12, dtype=np.float32)
    buffers = {"a": values, "b": np.zeros_like(values), "c": np.zeros_like(values)}
    job = Job(
        buffers, [copy("a", "b"), replace(copy("b", "c"), global_size=(6,), local_size=(1,))], "c"
    )
    run = run_job(best_device, job, lambda: values, trace=True, groups=2)
    assert run.ok
    assert [len(launch.trace.events) for launch in run.launches] == [0, 2]


def test_lines_of_the_whole_text_are_traced_back_to_their_files():
    text = Program('a\n#include "h.h"\nb', headers={"h.h": "c\nd"}).single_text()
    log = " ".join(f"<kernel>:{text.splitlines().index(line) + 1}:7" for line in "adb")
    assert with_original_lines(log, text) == "kernel.cl:1:7 h.h:2:7 kernel.cl:3:7"
