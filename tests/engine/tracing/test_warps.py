"""CUDA's shuffles, votes and __syncwarp. A kernel's `case` picks a branch, to save builds."""

import numpy as np
import pytest

import kernelscope
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.warps import has_warps
from tests.engine.tracing.recorded import line_of

SHUFFLES = """
__global__ void k(const int *in, int *out, int by, int width) {
  int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  int i = (blockIdx.x + gridDim.x * blockIdx.y) * blockDim.x * blockDim.y * blockDim.z + t;
  int v = in[i];
  out[4 * i] = __shfl_sync(~0u, v, by, width);
  out[4 * i + 1] = __shfl_up_sync(~0u, v, by, width);
  out[4 * i + 2] = __shfl_down_sync(~0u, v, by, width);
  out[4 * i + 3] = __shfl_xor_sync(~0u, v, by, width);
}"""

MASKS = """
__global__ void k(int *out, int which) {
  int t = threadIdx.x, v = t + 100;
  if (which == 0 && t % 3) v = __activemask();
  if (which == 1) v = __ballot_sync(t < 8 ? 0xff : 0xffffff00, t % 2);
  if (which == 2 && t < 20) v = __shfl_down_sync(0xfffff, v, 4);
  if (which == 3 && t >= 16) return;
  if (which == 3) v = __shfl_xor_sync(~0u, v, 1);
  if (which == 4 && t < 16) v = __shfl_sync(~0u, v, 0); // not all come
  if (which == 5) v = __any_sync(0xffff, v); // not their own
  if (which == 6) v = __all_sync(t ? ~0u : 1, v); // two masks
  if (which == 7 && t < 16) v = __shfl_xor_sync(~0u, v, 16); // left
  else if (which == 7) v = __shfl_xor_sync(~0u, -v, 16); // right
  out[t] = v;
}"""

NEIGHBOURS = """
__global__ void k(int *out, int apart, unsigned first, unsigned second) {
  __shared__ int s[64];
  int t = threadIdx.x, bit = 1u << t % 32;
  if (first & bit) __syncwarp(first);
  s[t] = t;
  if (second & bit) __syncwarp(second);
  else if (second) __syncwarp(~second);
  else __shfl_sync(~0u, t, 0);
  out[t] = s[t ^ apart];
}"""


@pytest.fixture
def warped(device):
    if not has_warps(device):
        pytest.skip("has no warps")
    return device


def masks(device, which):
    args = {"out": np.full(32, -7, np.int32), "which": which}
    return kernelscope.record(MASKS, "k", 32, 32, args=args, device=device)


@pytest.mark.parametrize(
    ("grid", "block", "by", "width"),
    [
        ((2, 1), (64, 1), 3, 32),
        ((2, 3), (16, 16), 17, 32),
        ((1, 2), (32, 8), 5, 8),
        ((3, 1), (6, 16), 1, 2),
        ((1, 2, 1), (4, 4, 4), 9, 16),
    ],
)
def test_a_warp_is_32_threads_in_a_row_whatever_the_block(warped, grid, block, by, width):
    threads = np.multiply(grid, block)
    values = np.random.default_rng(by).integers(1, 1 << 30, threads.prod(), np.int32)
    args = {"in": values, "out": np.zeros((len(values), 4), np.int32), "by": by, "width": width}
    trace = kernelscope.record(SHUFFLES, "k", threads, block, args=args, device=warped)
    parts = values.reshape(-1, width)
    expected = [
        parts[:, by].repeat(width),
        np.c_[parts[:, :by], parts[:, :-by]],
        np.c_[parts[:, by:], parts[:, -by:]],
        parts[:, np.arange(width) ^ by],
    ]
    np.testing.assert_array_equal(trace.buffers["out"].T, [each.ravel() for each in expected])
    assert trace.findings == trace.notes == []


def test_the_active_mask_is_the_lanes_of_a_branch(warped):
    assert set(masks(warped, 0).buffers["out"].view("u4")[1::3]) == {
        0b10110110110110110110110110110110
    }


def test_parts_of_a_warp_vote_apart(warped):
    trace = masks(warped, 1)
    assert trace.buffers["out"].view("u4").tolist() == [0xAA] * 8 + [0xAAAAAA00] * 24
    assert trace.findings == []


def test_reading_a_lane_that_takes_no_part_gives_zero_and_a_note(warped):
    trace = masks(warped, 2)
    assert trace.buffers["out"].tolist() == [*range(104, 120), 0, 0, 0, 0, *range(120, 132)]
    assert (trace.findings, trace.notes[0].kind) == ([], "absent_lane")
    assert "thread 16 calls __shfl_down_sync to read lane 20" in trace.notes[0].message


def test_a_mask_may_name_lanes_that_have_returned(warped):
    trace = masks(warped, 3)
    assert trace.buffers["out"].tolist() == [*(np.arange(100, 116) ^ 1), *[-7] * 16]
    assert trace.findings == []


@pytest.mark.parametrize(
    ("which", "line", "words"),
    [
        (
            4,
            "not all come",
            "thread 0 calls __shfl_sync with the mask 0xffffffff, which names lane 16",
        ),
        (5, "not their own", "0x0000ffff, which leaves out its own lane, 16"),
        (6, "two masks", "names lane 0, which gives another mask"),
    ],
)
def test_a_wrong_mask_is_a_finding(warped, which, line, words):
    if warped.kind == "GPU":
        pytest.skip("may hang a GPU")
    finding = masks(warped, which).findings[0]
    assert (finding.kind, finding.line) == ("warp_mask", line_of(MASKS, line))
    assert words in finding.message


def test_calls_in_two_branches_are_paired_or_refused(warped):
    if warped.platform == "NVIDIA CUDA":
        trace = masks(warped, 7)
        assert trace.buffers["out"].tolist() == [*range(-116, -132, -1), *range(100, 116)]
        assert trace.findings == []
    else:
        lines = line_of(MASKS, "left"), line_of(MASKS, "right")
        with pytest.raises(InputError, match="line {}: .* with the one on line {}".format(*lines)):
            masks(warped, 7)


@pytest.mark.parametrize(
    ("apart", "first", "second", "races"),
    [
        (1, 0, 0xFFFFFFFF, False),
        (1, 0, 0, True),  # a shuffle orders no memory
        (32, 0, 0xFFFFFFFF, True),  # nor does __syncwarp between warps
        (8, 0, 0xFFFF, False),
        (16, 0, 0xFFFF, True),
        (16, 0xFFFF, 0xFFFFFFFF, False),  # half the lanes have passed one more
    ],
)
def test_syncwarp_orders_the_lanes_of_its_mask(warped, apart, first, second, races):
    args = {"out": np.zeros(64, np.int32), "apart": apart, "first": first, "second": second}
    trace = kernelscope.record(NEIGHBOURS, "k", 64, 64, args=args, device=warped)
    assert [each.kind for each in trace.findings] == ["race"] * races
    if not races:
        np.testing.assert_array_equal(trace.buffers["out"], np.arange(64) ^ apart)


def test_a_device_with_no_warps_refuses_by_line(device):
    if has_warps(device):
        pytest.skip("has warps")
    with pytest.raises(InputError, match=r"kernel.cu line 4: __activemask .* Intel's CPU runtime"):
        masks(device, 0)


GROUPS = """
namespace cg = cooperative_groups;
struct Best { int value, at; };
__device__ Best better(Best a, Best b) { return a.value > b.value ? a : b; }
__global__ void k(const int *in, int *before, int *best, int *places, int *count) {
  const int t = threadIdx.x;
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  before[t] = cg::exclusive_scan(tile, in[t]);
  best[t] = cg::reduce(tile, Best{in[t], t}, better).at;
  if (in[t] % 3) return;
  cg::coalesced_group active = cg::coalesced_threads();
  int first;
  if (active.thread_rank() == 1) first = atomicAdd(count, active.size());
  places[active.shfl(first, 1) + active.thread_rank()] = t;
}"""


def test_groups_scan_reduce_structs_and_coalesce(warped):
    tiles = np.random.default_rng(0).permutation(24).reshape(3, 8)
    args = {"in": tiles, "count": [0], "places": np.full(8, -1)}
    args |= {name: np.full((3, 8), -1) for name in ("before", "best")}
    trace = kernelscope.record(GROUPS, "k", 24, 24, args=args, device=warped)
    assert trace.findings == []
    np.testing.assert_array_equal(trace.buffers["before"], tiles.cumsum(1) - tiles)
    assert (tiles.flat[trace.buffers["best"]] == tiles.max(1, keepdims=True)).all()
    np.testing.assert_array_equal(trace.buffers["places"], np.flatnonzero(tiles % 3 == 0))
