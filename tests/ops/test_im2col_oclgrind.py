"""The plain kernels under Oclgrind, a simulator that checks bounds and races by itself."""

import numpy as np
import pytest

import ops
from kernelscope_engine.device.launch import Buffer, Job, Launch, Program
from kernelscope_engine.run.running import run_job
from tests.ops.unfold_cases import USUAL_TYPE, random_tensor, usual_case


@pytest.mark.parametrize("variant", USUAL_TYPE)
def test_each_variant_is_clean(oclgrind, complaints, variant):
    case = usual_case(variant)
    for pitch in (None, case["x"].shape[3]):
        assert ops.im2col(**case, pitch=pitch, device=oclgrind).ok
    assert complaints() == ""


def test_col2im_is_clean(oclgrind, complaints):
    assert ops.col2im(random_tensor((2, 15, 3)), (3, 5), pitch=4, device=oclgrind).ok
    assert complaints() == ""


@pytest.mark.parametrize(
    ("index", "complaint"),
    [("i + 1", "Invalid write of size 4"), ("0", "Write-write data race")],
    ids=["out of bounds", "race"],
)
def test_a_planted_fault_is_reported(oclgrind, complaints, index, complaint):
    source = "__kernel void k(__global int *out) { int i = get_global_id(0); out[INDEX] = i; }"
    launch = Launch(Program(source, defines={"INDEX": index}), "k", (4,), (1,), {"o": Buffer("o")})
    job = Job({"o": np.zeros(4, np.int32)}, [launch], "o")
    run_job(oclgrind, job, lambda: None, trace=False, groups=None)
    assert complaint in complaints()
