"""A recording of a CUDA kernel speaks of the user's own names, lines and text."""

import numpy as np
import pytest

import kernelscope
from kernelscope_engine.base.errors import InputError
from tests.engine.tracing.recorded import accesses, line_of

FAULTS = """
#define SIDE 4
__device__ void put(float (*rows)[SIDE], int &local, float value) {
  rows[0][local + 4] = value;
}
__global__ void step(float *global, int *constant, int kernel) {
  __shared__ float half[SIDE][SIDE];
  int local = threadIdx.x;
  int2 dot;
  put(half, local, 1);
  half[local + 1][1] =
      global[local
             + 3];
  float mix = global[0];
  WATCH(mix * 2.0f);
  constant[local] = 7 / (kernel - blockDim.x);
  assert(local < 1 && "one thread");
  constant[local] += dot.y;
}
"""


def test_findings_quote_the_source(device):
    args = {"global": np.arange(4), "constant": np.zeros(2), "kernel": 2}
    trace = kernelscope.record(FAULTS, "step", 2, args=args, device=device)
    said = {(each.kind, each.line): each.message for each in trace.findings}
    for kind, place, words in [
        ("out_of_bounds", "rows[0]", "writes rows[0][4], but rows[0] has 4 elements"),
        ("out_of_bounds", "global[local", "reads global[4]"),
        ("division_by_zero", "7 /", "by (kernel - blockDim.x), which is 0"),
        ("assertion", "assert", 'hread 1 fails assert(local < 1 && "one thread")'),
        ("uninitialized", "dot.y", "reads dot.y before it has a value"),
        ("race", "rows[0]", "writes half[1][1] and thread 0 writes it on line 11"),
    ]:
        assert words in said.pop((kind, line_of(FAULTS, place)))
    assert said == {}
    assert (trace.kernel, list(trace.memories)) == ("step", ["global", "constant", "half"])
    assert {"mix", "mix * 2.0f"} <= {site.name for site in trace.sites}
    assert "ks__" not in repr((trace.sites, trace.privates, trace.memories))


ARGUMENTS = """
__constant__ float taps[2][3];
__constant__ float gain;
__device__ unsigned visits;
template <class T> __device__ T *scratch() { extern __shared__ char bytes[]; return (T *)bytes; }
__device__ float tap(int i) { return gain * taps[i / 3][i % 3]; }
__global__ void k(const float3 *points, const bool *wanted, half bias, float *total, half *out) {
  float *kept = scratch<float>();
  int i = threadIdx.x;
  const float3 point = points[i];
  kept[i] = wanted[i] ? point.z * tap(i) : 0;
  if (sizeof(half) > 2 && i) kept[i] = 0;
  __syncthreads();
  atomicAdd(total, kept[5 - i]);
  out[i] = bias + (half)kept[i];
  atomicInc(&visits, 100);
}
"""


def test_variables_of_the_file_become_arguments(device):
    random = np.random.default_rng(0)
    points, taps = random.integers(1, 9, (6, 3)), random.integers(1, 9, 5)
    wanted = np.array([True, False, True, True, False, True])
    args = {"points": points, "wanted": wanted, "bias": 0.5, "total": [0], "bytes": 24}
    args |= {"out": np.full(6, np.nan), "taps": taps, "gain": 2}
    trace = kernelscope.record(ARGUMENTS, "k", 6, args=args, outputs="out", device=device)
    kept = wanted * points[:, 2] * 2 * np.append(taps, 0)
    assert trace.findings + trace.notes == []
    assert trace.buffers["total"] == kept.sum()
    assert trace.buffers["visits"] == 6
    np.testing.assert_array_equal(trace.buffers["out"], (kept + 0.5).astype("f2"), strict=True)
    assert trace.memories["bytes"].dtype == np.float32
    assert accesses(trace, "= points[i]", 1) == ["load points 12+12"]
    assert accesses(trace, "atomicAdd") == ["load bytes 20+4", "atomic total 0+4"]
    again = kernelscope.record(ARGUMENTS, "k", 6, args=args | {"visits": 10}, device=device)
    assert again.buffers["visits"] == 16
    with pytest.raises(InputError, match=r"taps is declared with 6 elements; .* not 7"):
        kernelscope.record(ARGUMENTS, "k", 6, args=args | {"taps": np.ones(7)}, device=device)


def test_printf_takes_the_sizes_of_c(best_device):
    source = """__global__ void k(long long *a) {
      *a = printf("%lld %zu %lf %s 100%%?\\n", *a, sizeof *a, .5f, "text") >= 0; }"""
    trace = kernelscope.record(source, "k", 1, args={"a": [7]}, device=best_device)
    assert trace.buffers["a"] == 1
