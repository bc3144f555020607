"""The form that a pasted kernel starts with, and the examples' own."""

from dataclasses import replace

import pytest

from kernelscope_engine.tracing.record.reading import read_kernels
from tools.workbench.arguments import TYPED, Filling, slots_of
from tools.workbench.awkward import try_awkward_sizes
from tools.workbench.examples import EXAMPLES
from tools.workbench.guesses import first_values
from tools.workbench.running import own_program, plan_of, run_plan
from tools.workbench.setup import Setup
from tools.workbench.values import values_of, with_values

BY_ROWS = """
__global__ void sgemm(int M, int N, int K, float alpha, const float *A, const float *B, float *C) {
  const uint x = blockIdx.x * blockDim.x + threadIdx.x;
  const uint y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < M && y < N) {
    float sum = 0;
    for (int i = 0; i < K; ++i) sum += A[x * K + i] * B[i * N + y];
    C[x * N + y] = alpha * sum;
  }
}"""
TURNED = """
#define SIDE 8
__kernel void turn(__global const float *in, __global float *out, int width, int height) {
  __local float tile[SIDE][SIDE + 1];
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) tile[y % SIDE][x % SIDE] = in[y * width + x];
  if (x < width && y < height) out[x * height + y] = tile[y % SIDE][x % SIDE];
}"""
SUMMED = """
template <int THREADS> __global__ void sum(float *in, float *out, unsigned n) {
  __shared__ float part[THREADS];
  unsigned i = blockIdx.x * THREADS + threadIdx.x;
  part[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (threadIdx.x == 0) for (int t = 0; t < THREADS; t++) out[blockIdx.x] += part[t];
}"""
WEIGHTED = """
__constant__ float weights[2][3];
__device__ float bias[2] = {0.5f, 4};
__global__ void weigh(const float *in, float *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * weights[1][2] + bias[0];
}"""


def filled_in(source, kernel, device, form=None, reference=""):
    setup = Setup({"kernel": source}, kernel=kernel, reference=reference)
    program = own_program(setup.files, "")
    signature = read_kernels(program, device, kernel)[kernel]
    slots, form = slots_of(signature.parameters), form or {}
    first = first_values(program, kernel, slots, signature.dimensions, form, bool(reference))
    return with_values(setup, first | form)


@pytest.mark.parametrize(
    ("source", "kernel", "reference", "sizes"),
    [
        (BY_ROWS, "sgemm", "C = alpha * A @ B", {"M": "3", "N": "9", "K": "5"}),
        (TURNED, "turn", "out = in.T", {"width": "11", "height": "3"}),
        (SUMMED, "sum<64>", "out[:2] = in[:64].sum(), in[64:].sum()", {"n": "70"}),
        (WEIGHTED, "weigh", "out = in * weights[1, 2] + 0.5", {"n": "70"}),
    ],
    ids=["sgemm", "turn", "sum", "variables"],
)
def test_a_first_form_is_right_and_follows_its_sizes(best_device, source, kernel, reference, sizes):
    first = filled_in(source, kernel, best_device, reference=reference)
    for setup in (first, replace(first, arguments={**first.arguments, **sizes})):
        trace = run_plan(plan_of(setup, best_device))
        assert (trace.findings, len(trace.comparisons)) == ([], 1)


def test_parameters_that_an_example_gains_follow_its_named_sizes(best_device):
    each = EXAMPLES["histogram"]
    source = each.source.replace("*counts)", "*counts, __global uint *copy, int groups)")
    source = source.replace("atomic_inc", "copy[get_global_id(0)] = value; atomic_inc")
    trace = run_plan(plan_of(filled_in(source, each.kernel, best_device, each.form), best_device))
    assert (trace.findings, trace.buffers["copy"].size) == ([], 32)


def test_a_first_form_tells_a_kernel_from_its_near_misses(best_device):
    source = """__kernel void mix(__global const float *x, __global const float *y,
                                  float a, float b, __global float *out, int n) {
      const int i = get_global_id(0);
      out[i] = a * x[i] + b * y[i];
    }"""

    def passes(text):
        setup = filled_in(source, "mix", best_device, reference=f"out = {text}")
        return not run_plan(plan_of(setup, best_device)).findings

    texts = "a*x + b*y", "x + b*y", "b*x + a*y", "a*x + b*x", "abs(a*x + b*y)"
    assert [text for text in texts if passes(text)] == ["a*x + b*y"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [name for name, each in EXAMPLES.items() if each.reference])
def test_an_example_matches_its_reference_at_awkward_sizes(best_device, name):
    each = EXAMPLES[name]
    mended = each.source.replace("other;\n    }", "other;\n    }\nbarrier(CLK_LOCAL_MEM_FENCE);")
    setup = filled_in(mended, each.kernel, best_device, each.form, each.reference)
    search = try_awkward_sizes(setup, best_device, seconds=2)
    assert (search.failure, search.skipped, bool(search.passed)) == (None, [], True)


@pytest.mark.parametrize("is_grid", [False, True])
def test_a_form_comes_back_from_its_flat_values(is_grid):
    arguments = {"a": Filling("1 2", TYPED), "b": Filling("n", "ones", "int8"), "s.arg_x": "2"}
    bare = Setup({"k.cl": ""})
    setup = replace(bare, global_size="n", is_grid=is_grid, arguments=arguments, seed=7)
    setup = replace(setup, sizes="n=4", tolerance="exact")
    assert with_values(bare, values_of(setup)) == setup
