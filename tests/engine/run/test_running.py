"""Jobs of several launches."""

from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from kernelscope import InputError
from kernelscope_engine.device.launch import (
    Buffer,
    Job,
    Launch,
)
from kernelscope_engine.run.running import run_job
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


def test_a_buffer_past_the_devices_limit_is_refused_by_name(best_device):
    job = Job({"a": np.zeros(12, np.float32)}, [], "a")
    with pytest.raises(InputError, match="a needs 48 bytes"):
        run_job(replace(best_device, max_buffer_bytes=47), job, lambda: None, False, None)


def test_the_reference_and_the_tolerance_are_computed_once_on_first_use(best_device):
    values = np.arange(12, dtype=np.float32)
    reference, tolerance = Mock(return_value=values), Mock(return_value=np.zeros(12))
    run = run_job(best_device, Job({"a": values}, [], "a"), reference, False, None, tolerance)
    assert (reference.call_count, tolerance.call_count) == (0, 0)
    assert run.ok
    assert run.reference.shape == run.tolerance.shape
    assert (reference.call_count, tolerance.call_count) == (1, 1)


def test_a_launch_with_none_of_the_groups_still_runs_and_has_an_empty_recording(best_device):
    values = np.arange(12, dtype=np.float32)
    buffers = {"a": values, "b": np.zeros_like(values), "c": np.zeros_like(values)}
    job = Job(
        buffers, [copy("a", "b"), replace(copy("b", "c"), global_size=(6,), local_size=(1,))], "c"
    )
    run = run_job(best_device, job, lambda: values, trace=True, groups=2)
    assert run.ok
    assert [len(launch.trace.events) for launch in run.launches] == [0, 2]
