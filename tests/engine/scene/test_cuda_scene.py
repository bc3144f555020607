"""What is said and drawn of a CUDA program."""

import re

import numpy as np
import pytest

import kernelscope
from kernelscope_engine.base.dialect import worded
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.warps import has_warps
from kernelscope_engine.scene.encode import encode
from kernelscope_engine.scene.model import NO_CELL, Role
from kernelscope_engine.scene.plain.scene import plain_scene
from kernelscope_engine.scene.source_text import lines_of
from kernelscope_engine.tracing.cost.profiles import NVIDIA
from tools.workbench import costs

OPENCL_WORDS = re.compile(r"(?i)\b(work-|sub-)?(item|group)s?\b|\blocal\b|\bbarrier\b|__local")
FAULTY = """
__global__ void k(float *NAME, int parts) {
  __shared__ float tile[2][4], unset[2];
  tile[threadIdx.y][threadIdx.x] = unset[0];
  NAME[threadIdx.x] = tile[1 - threadIdx.y][threadIdx.x];
  if (parts > 1) NAME[9] = 0;
  if (threadIdx.x < 3 || !parts) __syncthreads();
}"""
SUM = """
__global__ void k(const int *in, int *out) {
  int v = in[threadIdx.x];
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  unsigned odd = __ballot_sync(0xffffffff, threadIdx.x % 2);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = v;
}"""


def faulty(device, name="out", parts=0, block=(4, 2)):
    args = {name: np.zeros(10, np.float32), "parts": parts}
    sizes = np.multiply(block, (3, 2)), block
    source = FAULTY.replace("NAME", name)
    return kernelscope.record(source, "k", *sizes, args=args, outputs=[name], device=device)


def texts_in(data):
    if isinstance(data, dict):
        data = [each for key, each in data.items() if key not in ("sources", "data")]
    if isinstance(data, list | tuple):
        return [text for each in data for text in texts_in(each)]
    return [data] if isinstance(data, str) else []


@pytest.mark.parametrize("parts", [0, 1])
def test_nothing_is_said_in_opencls_words(best_device, parts):
    trace = faulty(best_device, parts=parts)
    said = [*texts_in(encode(plain_scene(trace)[0])), costs.as_text(trace, NVIDIA)]
    said += [costs.about(NVIDIA, "cuda")]
    assert {text for text in said if OPENCL_WORDS.search(text)} <= {"Divergent barrier"}
    assert {"Threads", "blocks of 4×2", "shared, 2×4", "Warp 0 of block (2,1)"} <= set(said)
    assert len(trace.findings) >= 4


def test_a_thread_is_named_by_its_place_in_its_block(best_device):
    trace = faulty(best_device, parts=1)
    assert trace.item_name(3 * 12 + 9) == "thread (1,1) of block (2,1)"
    assert trace.findings[0].message == (
        "kernel.cu line 7: only 6 of the 8 threads of block (0,0) reach this __syncthreads(); "
        "thread (0,0) of block (0,0) waits here, but thread (3,0) of block (0,0) ends without it."
    )


def test_the_users_own_names_stay(best_device):
    trace = faulty(best_device, "local")
    assert any("writes local[0]" in each.message for each in trace.findings)
    assert any(panel.title == "local" for panel in plain_scene(trace)[0].panels)
    assert "store local" in costs.as_text(trace, NVIDIA)


def test_a_launch_is_refused_in_cudas_words(best_device):
    with pytest.raises(InputError, match=r"block size .* whose blocks hold \d+ threads"):
        faulty(best_device, block=(256, 128))
    with pytest.raises(InputError, match=r"1,?024 threads"):
        faulty(best_device, block=(64, 32))


def test_what_is_typed_is_not_reworded():
    text = "Work-groups take `groups`, --local and local_size"
    assert worded(text, "cuda") == "Blocks take `groups`, --local and block size"
    assert worded(text, "opencl") == text


def test_cuda_is_coloured_as_cuda():
    (line,) = lines_of("__shared__ half local = threadIdx.x; __syncthreads();", "cuda")
    assert {token.text: token.kind for part in line for token in part if token.kind} == {
        "__shared__": "keyword",
        "half": "type",
        "threadIdx": "keyword",
        "__syncthreads": "call",
    }


def test_a_shuffle_is_drawn_as_values_that_move_between_lanes(best_device):
    if not has_warps(best_device):
        pytest.skip("has no warps")
    values = np.random.default_rng(0).integers(1, 99, 64, np.int32)
    args = {"in": values, "out": np.zeros(2, np.int32)}
    scene, _ = plain_scene(kernelscope.record(SUM, "k", 64, 64, args=args, device=best_device))
    warp = next(panel for panel in scene.panels if panel.title == "Warp")
    steps = scene.tracks[0].steps
    opening = steps[scene.opening - 1]
    writes = [w for n in opening.actions for w in scene.actions[n].writes if warp.holds(w.cell)]
    moves = [(w.source, w.cell, w.value) for w in writes if w.source != NO_CELL]
    assert moves == [
        (warp.cell(0, n + 16, 0), warp.cell(0, n, 3), values[n + 16]) for n in range(16)
    ]
    assert [w.value for w in writes if w.role == Role.CONSTANT] == list(values[16:32])
    assert "Lane 0 gets lane 16's value, lane 1 gets lane 17's" in opening.caption
    assert steps[scene.opening - 2].caption.endswith("each offers its v to the others.")
    assert any("a vote, which gives 0xaaaaaaaa" in step.caption for step in steps)
    for track in scene.tracks:  # in any order of play, a value leaves a cell that shows it
        shown = {}
        for action in (scene.actions[n] for step in track.steps for n in step.actions):
            for write in action.writes:
                assert not warp.holds(write.source) or shown[write.source] == write.value
                shown[write.cell] = write.value
