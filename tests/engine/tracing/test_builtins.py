"""Built-in functions that touch memory: local memory, barriers, copies, atomics, block reads."""

import numpy as np
import pytest

import kernelscope
from tests.engine.tracing.recorded import accesses, events_at, replayed, run_plain

STAGED = """\
__kernel void staged(__global const float *in, __global float *out, __local float *spare,
                     __global half *halves) {
  __local float tile[2][4], total;
  const int lane = get_local_id(0), group = get_group_id(0);
  prefetch(in, 8);
  event_t done = async_work_group_copy(tile[0], in + 8 * group, 6, 0);
  done = async_work_group_strided_copy(&tile[1][2], in + 1, 2, 5, done);
  wait_group_events(1, &done);
  spare[3 - lane] = tile[0][lane] + tile[1][lane];
  if (lane == 0) total = dot(vload4(0, tile[1]), (float4)(1));
  barrier(CLK_LOCAL_MEM_FENCE);
  spare[lane] *= total;
  barrier(CLK_LOCAL_MEM_FENCE);
  done = async_work_group_copy(out + 4 * group, spare, 4, 0);
  wait_group_events(1, &done);

  __global half *mine = halves + 16 * get_global_id(0);
  vstore_half4_rte(vload_half4(0, mine) * 2, 1, mine);
  vstorea_half2(vloada_half3(1, mine).xz + vload_half(3, mine), 4, mine);
}
"""
STAGED_ARGS = {
    "in": np.arange(16, dtype=np.float32) ** 2,
    "out": np.zeros(8, np.float32),
    "spare": 16,
    "halves": np.arange(128, dtype=np.float16) / 4,
}


@pytest.fixture(scope="module")
def staged(device):
    return kernelscope.record(
        STAGED, "staged", 8, 4, args=STAGED_ARGS, outputs=["out"], device=device
    )


@pytest.mark.parametrize("buffer", ["out", "halves"])
def test_staging_gives_the_plain_kernels_result(staged, buffer):
    plain = run_plain(staged, STAGED_ARGS, buffer)
    assert staged.findings == []
    assert np.array_equal(staged.buffers[buffer], plain)
    assert np.array_equal(replayed(staged, buffer, STAGED_ARGS[buffer]), plain)


def test_local_memory_is_recorded_by_name(staged):
    assert accesses(staged, "3 - lane", 1) == ["load tile 4+4", "load tile 20+4", "store spare 8+4"]
    assert accesses(staged, "total = dot") == ["load tile 16+16", "store total 0+4"]


def test_a_group_shares_out_an_async_copy(staged):
    events = events_at(staged, "copy(tile[0]")
    loads = events[(events["group"] == 1) & ~events["is_store"]]
    assert loads[["lane", "offset"]].tolist() == [
        *((0, 32), (0, 48), (1, 36), (1, 52), (2, 40), (3, 44))
    ]


def test_a_strided_copy_strides_through_global_memory_only(staged):
    assert accesses(staged, "strided", item=1) == ["load in 24+4", "store tile 28+4"]


def test_prefetch_is_not_an_access(staged):
    assert accesses(staged, "prefetch") == []


def test_barriers_and_waits_start_new_phases(staged):
    lines = ["strided", "3 - lane", "*= total", "copy(out", "vstore_half4"]
    assert [set(events_at(staged, line)["phase"]) for line in lines] == [{0}, {1}, {2}, {3}, {4}]


def test_events_are_ordered_by_group_phase_item_and_program(staged):
    keys = staged.events[["group", "phase", "lane", "order"]].tolist()
    assert keys == sorted(set(keys))
    assert staged.events["item"].tolist() != sorted(staged.events["item"])


def test_halves_are_recorded_as_numbers(staged):
    assert accesses(staged, "vstore_half4") == ["load halves 0+8", "store halves 8+8"]
    assert events_at(staged, "vstore_half4", 0)["value"].tolist() == [
        [0, 0.25, 0.5, 0.75],
        [0, 0.5, 1, 1.5],
    ]
    assert accesses(staged, "vstorea") == [
        *("load halves 8+6", "load halves 6+2", "store halves 16+4")
    ]


ATOMICS = """\
__kernel void atomics(volatile __global int *cells, __global int *olds, __global uint *counts,
                      int far) {
  __local uint seen;
  if (get_local_id(0) == 0) seen = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&seen);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(counts + far, seen);
  if (get_global_id(0) > 0) return;
  olds[0] = atomic_add(cells, 5);
  atomic_sub(&cells[1], 5);
  atomic_inc(cells + 2); atomic_dec(cells + 3);
  atomic_min(cells + 4, -5); atomic_max(cells + 5, 50);
  atomic_and(cells + 6, 10); atomic_or(cells + 7, 10); atomic_xor(cells + 8, 10);
  atomic_xchg(cells + 9, 1);
  atomic_cmpxchg(cells + 10, 12, 2); atomic_cmpxchg(cells + 11, 13, 2);
}
"""


def record_atomics(device, far):
    args = {"cells": [12] * 12, "olds": [0], "counts": [0], "far": far}
    return kernelscope.record(ATOMICS, "atomics", 32, 8, args=args, device=device)


def test_atomics_return_the_old_value_and_log_the_new(device):
    trace = record_atomics(device, far=0)
    expected = [17, 7, 13, 11, -5, 50, 8, 14, 6, 1, 2, 12]
    assert trace.buffers["cells"].tolist() == expected
    assert trace.events["value"][trace.events["buffer"] == "cells", 0].tolist() == expected
    assert trace.buffers["olds"].tolist() == [12]
    assert accesses(trace, "atomic_sub") == ["atomic cells 4+4"]


def test_atomics_stay_atomic(device):
    trace = record_atomics(device, far=0)
    totals = trace.events["value"][trace.events["buffer"] == "counts", 0]
    assert sorted(totals) == list(range(8, 257, 8))
    assert trace.buffers["counts"].tolist() == [256]


def test_an_atomic_outside_its_buffer_is_found_and_does_nothing(device):
    trace = record_atomics(device, far=1)
    assert [(each.kind, each.buffer) for each in trace.findings] == [("out_of_bounds", "counts")]
    assert trace.buffers["counts"].tolist() == [0]


BLOCKS = """\
__attribute__((intel_reqd_sub_group_size(16)))
__kernel void blocks(__global const uint *in, __global uint *out, __global ushort *shorts) {
  const uint4 v = intel_sub_group_block_read4(in + 4);
  intel_sub_group_block_write2(out, v.wx);
  const ushort s = intel_sub_group_block_read_us(shorts);
  intel_sub_group_block_write_us(shorts + 16, s + intel_sub_group_shuffle(v.x, 2));
}
"""


def test_block_reads_and_writes_are_strided_across_the_sub_group(device):
    if not {"cl_intel_subgroups", "cl_intel_subgroups_short"} <= device.extensions:
        pytest.skip(f"{device.platform} has no cl_intel_subgroups")
    if device.platform == "PoCL" and "driver 6." in device.version:
        pytest.skip("PoCL 6 lists cl_intel_subgroups_short, but has no such block accesses")
    args = {
        "in": np.arange(68, dtype=np.uint32) * 10,
        "out": np.zeros(32, np.uint32),
        "shorts": np.arange(32, dtype=np.uint16),
    }
    trace = kernelscope.record(BLOCKS, "blocks", 16, 16, args=args, outputs="out", device=device)
    (read,) = events_at(trace, "block_read4", item=3)
    assert (read["offset"], read["stride"]) == (28, 64)
    assert read["value"].tolist() == [70, 230, 390, 550]
    assert trace.findings == []
    for buffer in ("out", "shorts"):
        plain = run_plain(trace, args, buffer)
        assert np.array_equal(trace.buffers[buffer], plain)
        assert np.array_equal(replayed(trace, buffer, args[buffer]), plain)


AS_BITS = """\
__kernel void as_bits(__global const float *in, __global const uint *whole, __global float *out) {
  const float2 pair = as_float2(vload2(0, (__global const uint *)in));
  const float sum = as_float(whole[0] + 1);
  out[0] = pair.x + sum;
}
"""


def test_floats_loaded_as_bits_keep_their_name_and_value(best_device):
    args = {"in": [1.5, -2], "whole": [7], "out": [0]}
    trace = kernelscope.record(AS_BITS, "as_bits", 1, args=args, device=best_device)
    (pair,), (term,) = events_at(trace, "vload2"), events_at(trace, "whole[0]")
    assert (trace.sites[pair["site"]].name, pair["value"].tolist()) == ("pair", [1.5, -2])
    assert (trace.sites[term["site"]].name, term["value"][0]) == ("", 7)


HALF_ARITHMETIC = """\
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__kernel void halves(__global half *h) {
  const half4 v = vload4(0, h) * 0.5h;  WATCH(v);
  h[4] += v.w;
}
"""


def test_half_arithmetic_is_recorded(device):
    if "cl_khr_fp16" not in device.extensions:
        pytest.skip(f"{device.platform} has no cl_khr_fp16")
    args = {"h": [1, 2, 3, 5, 8]}
    trace = kernelscope.record(HALF_ARITHMETIC, "halves", 1, args=args, device=device)
    assert trace.watches["value"].tolist() == [[0.5, 1, 1.5, 2.5]]
    assert trace.buffers["h"].tolist() == [1, 2, 3, 5, 10.5]
