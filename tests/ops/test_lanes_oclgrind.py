"""The portable forms under Oclgrind, with several work-items, chunks and passes."""

import numpy as np
import pytest

import ops
from kernelscope_engine.device.launch import Buffer, Job, Launch, LocalMemory, Program
from kernelscope_engine.run.running import run_job
from tests.ops.matrix_cases import small_integers


@pytest.fixture(scope="module", autouse=True)
def _check_uninitialised_values(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERNELSCOPE_CACHE", str(tmp_path_factory.mktemp("unoptimised")))
        patch.setenv("OCLGRIND_UNINITIALIZED", "1")
        # That check stops at `freeze`, an instruction that the optimiser adds.
        patch.setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable")
        yield


@pytest.mark.parametrize("dtype", ["f32", "f16"])
def test_concat_is_clean(oclgrind, complaints, dtype):
    xs = [small_integers((2, size, 1, 1)) for size in (1, 144, 7, 300, 128)]
    assert ops.concat(xs, "leaky_relu", dtype=dtype, device=oclgrind).ok
    assert complaints() == ""


@pytest.mark.parametrize("variant", ["vector", "scalar"])
@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (1, (3, 0, 26, 1))])
def test_conv3x3_is_clean(oclgrind, complaints, variant, stride, padding):
    x, w = small_integers((2, 3, 3, 37)), small_integers((2, 3, 3, 3), 1)
    group = {"local_size": 3, "local_bytes": 600}  # two channels of 24 columns
    assert ops.conv3x3(x, w, stride, padding, **group, variant=variant, device=oclgrind).ok
    assert complaints() == ""


@pytest.mark.parametrize("variant", ["scalar", "vector"])
@pytest.mark.parametrize("local_bytes", [36, 130], ids=["parts of rows", "two rows"])
def test_binarize_is_clean(oclgrind, complaints, variant, local_bytes):
    group = {"local_size": 3, "local_bytes": local_bytes}
    x = small_integers((2, 2, 5, 29))
    assert ops.binarize(x, [-1, 1], **group, variant=variant, device=oclgrind).ok
    assert complaints() == ""


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("out[i] = room[i];", "Uninitialized value"),
        (
            "event_t e = async_work_group_copy(room, out, i + 1, 0); wait_group_events(1, &e);",
            "divergence detected (async copy)",
        ),
    ],
    ids=["uninitialised", "divergent copy"],
)
def test_a_planted_fault_is_reported(oclgrind, complaints, body, complaint):
    source = "__kernel void k(__global int *out, __local int *room) { int i = get_local_id(0); B }"
    args = {"out": Buffer("out"), "room": LocalMemory(16)}
    launch = Launch(Program(source, defines={"B": body}), "k", (4,), (4,), args)
    job = Job({"out": np.zeros(4, np.int32)}, [launch], "out")
    run_job(oclgrind, job, lambda: None, trace=False, groups=None)
    assert complaint in complaints()
