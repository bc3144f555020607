"""Kernels in the styles that people really write, recorded and held against NumPy."""

import numpy as np
import pytest

import kernelscope

SOURCE = """\
#define TILE 4
typedef float real;
typedef union { float number; uint bits; } Word;
typedef struct __attribute__((packed)) { uchar flag; int count; } Packed;
struct Row { float4 parts[2]; Word last; };
enum Mode { KEEP, DOUBLE };

static inline __attribute__((always_inline)) void stage(__local real tile[][TILE], real value) {
  tile[get_local_id(1)][get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void tiled(const __global real *a, const __global real *b, __global real *c, int n) {
  __local real left[TILE][TILE] __attribute__((aligned(16)));
  __local real right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const size_t column = get_global_id(0), row = get_global_id(1);
  real sum = 0;
  for (int start = 0; start < n; start += TILE) {
    stage(left, a[row * n + start + x]);
    stage(right, b[(start + y) * n + column]);
    __attribute__((opencl_unroll_hint(2)))
    for (int k = 0; k < TILE; ++k) sum = mad(left[y][k], right[k][x], sum);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

__attribute__((overloadable)) float head(__global const float *p) { return *p; }
__attribute__((overloadable)) float head(__global const float4 *p) { return p->s1; }

__kernel void records(__global void *memory, __global Packed *packed, __global float *out) {
  __global struct Row *row = memory;
  __global const float *pointers[2] = {out, (__global float *)memory};
  enum Mode mode = packed[1].flag;
  Word word = row->last;
  out[0] = head(pointers[1]) + head(row->parts);
  out[1] = (*row).parts[1].even.y * (mode == DOUBLE ? 2 : 1);
  out[2] = word.number + (row[0].last.bits > 0);
  do out[3]++; while (--packed[1].count);
  for (out[4] = 0; out[4] < 2; out[4] += 1.5) continue;
  out[5] = (out[0], packed[1].flag) ?: out[2];
  out[6] = select(out[0], out[1], isless(out[0], out[1])) + -out[2] + !out[3];
  if (!out) goto end;
  out[7] = convert_float4_rte(convert_int4_sat(row->parts[0])).w;
end:;
}
"""


def test_a_tiled_product_with_barriers_in_a_loop_and_a_helper(device):
    a, b = np.random.default_rng(0).integers(-9, 9, (2, 8, 8))
    args = {"a": a, "b": b, "c": np.zeros((8, 8)), "n": 8}
    trace = kernelscope.record(
        SOURCE, "tiled", (8, 8), (4, 4), args=args, outputs=["c"], device=device
    )
    assert trace.findings == []
    assert np.array_equal(trace.buffers["c"], a @ b)
    loads = trace.events[~trace.events["is_store"]]
    assert [np.count_nonzero(loads["buffer"] == name) for name in ("a", "left")] == [128, 512]
    assert set(loads["phase"][loads["buffer"] == "left"]) == {2, 5}


@pytest.mark.exhaustive
def test_unions_packed_structs_overloads_and_odd_statements(device):
    args = {
        "memory": np.arange(1, 13, dtype=np.float32),
        "packed": np.array([(0, 0), (1, 3)], [("flag", "u1"), ("count", "i4")]),
        "out": np.zeros(8),
    }
    trace = kernelscope.record(SOURCE, "records", 1, args=args, outputs=["out"], device=device)
    assert trace.findings == []
    assert trace.buffers["out"].tolist() == [3, 14, 10, 3, 3, 1, 4, 4]
    assert set(trace.events["offset"][trace.events["buffer"] == "packed"]) == {5, 6}
