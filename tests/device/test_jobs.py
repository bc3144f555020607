"""Jobs of several launches, work sizes, and the verdict on a run."""

from dataclasses import replace

import numpy as np
import pytest

from kernelscope import InputError, Run
from kernelscope.device.launch import Buffer, Job, Launch, Program, cover, with_original_lines
from kernelscope.running import run_job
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


def test_lines_of_the_whole_text_are_traced_back_to_their_files():
    text = Program('a\n#include "h.h"\nb', headers={"h.h": "c\nd"}).single_text()
    log = " ".join(f"<kernel>:{text.splitlines().index(line) + 1}:7" for line in "adb")
    assert with_original_lines(log, text) == "kernel.cl:1:7 h.h:2:7 kernel.cl:3:7"
