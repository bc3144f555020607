"""Whole CUDA kernels against NumPy. benchmarks/real_cuda.py holds the same against nvcc's."""

from dataclasses import replace

import pytest

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.launch import Job
from kernelscope_engine.device.warps import has_warps
from kernelscope_engine.run.running import run_job
from tests.engine.tracing.cuda_kernels import CASES, assert_same

WITH_WARPS = [
    name
    for name, case in CASES.items()
    if case.file == "warps.cu" or name in ("softmax", "layernorm")
]
# Each build takes PoCL a second or more.
ON_EVERY_DEVICE = ["maths", "cosines", "dot_product", "half_arithmetic"]


def assert_right(case, trace):
    assert trace.findings == []
    for name, output in case.data()[1].items():
        assert_same(trace.buffers[name], output.value, name)


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_gives_numpys_result(best_device, name):
    if name in WITH_WARPS and not has_warps(best_device):
        with pytest.raises(InputError, match=r"line \d+: __\w+ needs a warp"):
            CASES[name].recorded(best_device)
    else:
        assert_right(CASES[name], CASES[name].recorded(best_device))


@pytest.mark.parametrize("name", ON_EVERY_DEVICE)
def test_so_it_does_on_other_devices(device, name):
    assert_right(CASES[name], CASES[name].recorded(device))


@pytest.mark.parametrize(
    ("name", "output"), [("segments", "sums"), ("tickets", "count"), ("last_warp", "sums")]
)
def test_warps_work_unrecorded_too(best_device, name, output):
    if not has_warps(best_device):
        pytest.skip("has no warps")
    trace = CASES[name].recorded(best_device)
    launch = replace(trace.launch, program=replace(trace.program, is_foreign=False))
    run = run_job(best_device, Job(trace.before, [launch], output), lambda: None, False, None)
    assert_same(run.output, CASES[name].data()[1][output].value, output)
