"""__syncthreads() does not wait for a thread that has returned."""

from dataclasses import replace

import numpy as np
import pytest

import kernelscope
from kernelscope_engine.device.launch import Job
from kernelscope_engine.device.warps import has_warps
from kernelscope_engine.run.running import run_job
from tests.engine.tracing.recorded import line_of

SOURCE = """
namespace cg = cooperative_groups;
__device__ int halved(int n) { return n / 2; }
struct Sum { int total; };
__device__ Sum block_sum(int value, int count, cg::thread_block block) {
  __shared__ int parts[64];
  parts[block.thread_rank()] = value;
  int step = halved(block.size());
  while (step) {
    cg::sync(block);
    if (threadIdx.x < step && threadIdx.x + step < count)
      parts[threadIdx.x] += parts[threadIdx.x + step];
    step >>= 1;
  }
  block.sync();
  return {parts[0]};
}
__global__ void k(const int *in, int *out, int n) {
  __shared__ int s[64];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  BODY
}"""
X = np.random.default_rng(0).integers(1, 99, 100)
FIRST, SECOND = X[:64], X[64:]
PARTS = "barrier_divergence"
RIGHT = {
    "in a helper": (
        """if (i >= n) return;
        out[i] = block_sum(in[i], n - 64 * blockIdx.x, cg::this_thread_block()).total;""",
        np.repeat([FIRST.sum(), SECOND.sum()], [64, 36]),
    ),
    "in a loop": (
        """if (i >= 64) return;
        int step;
        for (step = t; step < 64; step += 64) s[step] = in[step];
        for (step = 32; step > 0; step /= 2) {
          __syncthreads();
          if (t >= step) { out[t] = t; return; }
          s[t] += s[t + step];
        }
        for (int at = 64;; at++) { if (at + t == n) return; out[at] = s[0]; out[0] = 0; }""",
        np.append(np.arange(64), [FIRST.sum()] * 36),
    ),
    "the first threads": (
        """if (i >= n) return; else if (t < 3) { out[i] = 0; return; }
        int kept[2] = {in[i], 1};
        out[i] = kept[0] * __syncthreads_count(kept[1]);""",
        np.concatenate([[0] * 3, FIRST[3:] * 61, [0] * 3, SECOND[3:] * 33]),
    ),
}


def recorded(body, device):
    source, args = SOURCE.replace("BODY", body), {"in": X, "out": np.full(100, -1), "n": 100}
    return kernelscope.record(source, "k", 192, 64, args=args, device=device), source


@pytest.mark.parametrize("case", RIGHT)
def test_the_others_go_on_to_the_true_result(case, device):
    body, expected = RIGHT[case]
    trace, _ = recorded(body, device)
    assert trace.findings == []
    np.testing.assert_array_equal(trace.buffers["out"], expected)
    assert trace.barriers["item"].max() < 100
    launch = replace(trace.launch, program=replace(trace.program, is_foreign=False))
    plain = run_job(device, Job(trace.before, [launch], "out"), lambda: None, False, None)
    np.testing.assert_array_equal(plain.output, expected)


def test_a_whole_block_may_pass_a_barrier_by_except_on_pocl(device):
    body = """if (i >= n) return;
    s[t] = in[i];
    if (blockIdx.x == 1) { __syncthreads(); out[i] = s[0]; return; }
    out[i] = s[t];"""
    trace, _ = recorded(body, device)
    if device.platform == "PoCL":
        assert [each.kind for each in trace.findings] == [PARTS]
    else:
        assert trace.findings == []
        assert trace.buffers["out"].tolist() == [*FIRST, *[SECOND[0]] * 36]


def test_a_mask_may_name_the_lanes_that_returned(best_device):
    if not has_warps(best_device):
        pytest.skip("has no warps")
    body = "if (i >= n) return; __syncthreads(); out[i] = __popc(__ballot_sync(~0, 1));"
    trace, _ = recorded(f"{body} __syncthreads();", best_device)
    assert trace.findings == []
    assert trace.buffers["out"].tolist() == [32] * 96 + [4] * 4


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("s[t] = 1; __syncthreads();\nout[i] = s[63 - t]; // here", "uninitialized"),
        ("__syncthreads();\ns[t / 2] = t; // here", "race"),
        ("if (t < 5) {\n__syncthreads(); // here\n} out[i] = 1;", PARTS),
        (
            "for (int a = 0; a < 2; a++) { if (t == a) break;\n__syncthreads(); // here\n}",
            "barrier_divergence",
        ),
        (
            "int m = 1, &same = m; same = t; while (m--)\n__syncthreads(); // here",
            "barrier_divergence",
        ),
    ],
)
def test_real_faults_are_still_found(body, kind, best_device):
    trace, source = recorded(f"if (i >= n) return; {body}\n", best_device)
    assert [(f.kind, f.line) for f in trace.findings] == [(kind, line_of(source, "// here"))]
