"""Each way that a kernel can name memory. One kernel holds them all, because builds are slow."""

import numpy as np
import pytest

import kernelscope
from tests.engine.tracing.recorded import accesses, events_at, line_of, replayed, run_plain

SOURCE = """\
typedef struct { char tag; float weight; int pair[2]; } Item;
typedef struct { __global const int *at; int step; } Walker;
typedef struct { int scale; int2 shift; } Settings;
__constant int primes[4] = {2, 3, 5, 7};
__constant int eleven = 11;

int second(__global const int *p);
inline void put(__global int *p, int v) { *p = v; }
int bump(__global int *p) { *p = 100; return 1; }
int seven(void) { return 7; }
float never_called(__global float *p) { return fract(1.5f, p); }
__kernel void other(__global int *p) { p[0] = 1; }

__kernel void forms(__global const int *restrict in, __global int out[], __constant int *table,
                    __global int4 quads[], __global Item *items, __global int3 *triples,
                    const Settings settings, int3 extra) {
  const int first = in[1];
  out[0] = first;
  out[1] = *(in + 2) + 3[in];
  out[2] = in[in[0] & 3];
  out[3] = out[4] = in[4];
  out[5] += in[5];
  const int before = out[6]++, after = --out[7];
  out[8] = before * 1000 + after;
  out[9] = first < 0 ? in[6] : (in[7]);
  out[10] = first < 0 && in[8];
  out[11] = sizeof(in[0]) + (&in[9] - in);
  out[12] = *(__global const short *)((__global const uchar *)in + 8);
  out[13] = primes[2] * eleven + table[1];
  put(out + 14, second(in) + seven());
  out[15] += bump(out + 15);
  Walker walker = {in, 3};
  out[16] = walker.at[walker.step];
  int own[2] = {in[10], 0}, *mine = own;
  out[17] = mine[0];
  __global const int *either = first > 0 ? in : out;
  out[18] = *++either;
  out[19] = settings.scale * settings.shift.y + extra.z;
  for (int k = 0; k < 3; k++) out[20 + k] = k;
  switch (in[11] & 0) { case 0: out[23] = 1; }
  out[24] = ((int4)(in[3])).y + ((int2)(in[1], in[2])).y;
  vstore2(vload2(1, in), 13, out);
  quads[0] = quads[1];
  quads[1].yz = (int2)(-1, -2);
  quads[2].wx = quads[0].lo;
  quads[3].hi.y *= 2;
  quads->z = -3;
  triples[1] = triples[0] + 1;
  items[0].weight = items[1].pair[1];
  (items + 1)->tag++;
  items[2] = items[0];
}

int second(__global const int *p) { return p[1]; }
"""
ITEM = np.dtype([("tag", "i1"), ("weight", "f4"), ("pair", "i4", 2)])
ARGS = {
    "in": np.arange(12, dtype=np.int32) * 3 + 10,
    "out": np.arange(28, dtype=np.int32) + 500,
    "table": [40, 50],
    "quads": np.arange(16, dtype=np.int32).reshape(4, 4),
    "items": np.array([(1, 0.5, (2, 3)), (4, 1.5, (5, 6)), (7, 2.5, (8, 9))], ITEM),
    "triples": np.arange(8, dtype=np.int32).reshape(2, 4),
    "settings": {"scale": 6, "shift": (1, 9)},
    "extra": (1, 2, 3),
}


@pytest.fixture(scope="module")
def trace(device):
    return kernelscope.record(SOURCE, "forms", 1, args=ARGS, device=device)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("first = in[1]", ["load in 4+4"]),
        ("3[in]", ["load in 8+4", "load in 12+4", "store out 4+4"]),
        ("in[in[0] & 3]", ["load in 0+4", "load in 8+4", "store out 8+4"]),
        ("out[3] = out[4]", ["load in 16+4", "store out 16+4", "store out 12+4"]),
        ("out[5] +=", ["load in 20+4", "load out 20+4", "store out 20+4"]),
        ("out[6]++", ["load out 24+4", "store out 24+4", "load out 28+4", "store out 28+4"]),
        ("? in[6]", ["load in 28+4", "store out 36+4"]),
        ("&& in[8]", ["store out 40+4"]),
        ("sizeof", ["store out 44+4"]),
        ("const short", ["load in 8+2", "store out 48+4"]),
        ("* eleven", ["load primes 8+4", "load eleven 0+4", "load table 4+4", "store out 52+4"]),
        ("void put", ["store out 56+4"]),
        ("return p[1]", ["load in 4+4"]),
        ("walker.at", ["load in 12+4", "store out 64+4"]),
        ("int own", ["load in 40+4"]),
        ("mine[0]", ["store out 68+4"]),
        ("++either", ["load in 4+4", "store out 72+4"]),
        ("out[20 + k]", ["store out 80+4", "store out 84+4", "store out 88+4"]),
        ("switch", ["load in 44+4", "store out 92+4"]),
        ("(int4)(in[3])", ["load in 12+4", "load in 4+4", "load in 8+4", "store out 96+4"]),
        ("vstore2", ["load in 8+8", "store out 104+8"]),
        ("= quads[1]", ["load quads 16+16", "store quads 0+16"]),
        (".yz", ["store quads 20+8"]),
        (".wx", ["load quads 0+8", "store quads 32+4", "store quads 44+4"]),
        (".hi.y", ["load quads 60+4", "store quads 60+4"]),
        ("quads->z", ["store quads 8+4"]),
        ("triples[1]", ["load triples 0+12", "store triples 16+12"]),
        (".weight", ["load items 28+4", "store items 4+4"]),
        ("->tag", ["load items 16+1", "store items 16+1"]),
        ("items[2]", ["load items 0+16", "store items 32+16"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_access_is_recorded_on_its_line(trace, line, expected):
    assert accesses(trace, line) == expected


def test_a_correct_kernel_has_no_findings(trace):
    assert trace.findings == []


@pytest.mark.parametrize("buffer", ["out", "quads", "items"])
def test_recording_does_not_change_the_result(trace, buffer):
    assert np.array_equal(trace.buffers[buffer], run_plain(trace, ARGS, buffer))
    assert not np.array_equal(trace.buffers[buffer], ARGS[buffer])


@pytest.mark.parametrize("buffer", ["out", "quads", "triples"])
def test_replaying_the_stores_rebuilds_the_buffer(trace, buffer):
    assert np.array_equal(replayed(trace, buffer, ARGS[buffer]), trace.buffers[buffer])


def test_events_hold_the_values_that_moved(trace):
    assert events_at(trace, "out[5] +=")["value"][:, 0].tolist() == [25, 505, 530]
    assert events_at(trace, ".yz")["value"][0, :2].tolist() == [-1, -2]
    assert events_at(trace, ".weight")["value"][:, 0].tolist() == [6, 6]


def test_lanes_that_an_access_lacks_are_nan(trace):
    assert np.isnan(events_at(trace, ".yz")["value"][0]).tolist() == [False, False, True, True]


def test_structs_and_vectors_are_passed_by_value(trace):
    assert trace.buffers["out"][19] == 6 * 9 + 3


def test_a_loop_counts_its_iterations(trace):
    assert events_at(trace, "out[20 + k]")["iteration"].tolist() == [0, 1, 2]


def test_a_load_is_named_after_the_variable_that_it_fills(trace):
    site = trace.sites[events_at(trace, "first = in[1]")["site"][0]]
    assert (site.name, site.file, site.element) == ("first", "kernel.cl", "int32")
    assert site.line == line_of(SOURCE, "first = in[1]")


def test_the_callers_arrays_are_left_alone(trace):
    assert trace.buffers["out"][0] == 13
    assert ARGS["out"][0] == 500


def test_the_spare_lane_of_a_3_vector_need_not_be_written(device):
    trace = kernelscope.record(SOURCE, "forms", 1, args=ARGS, outputs="triples", device=device)
    (finding,) = trace.findings
    assert "3 of the 8 elements" in finding.message  # triples[0] is only read
