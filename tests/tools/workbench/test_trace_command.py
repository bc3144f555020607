"""`kernelscope trace`, and the arguments that it shares with the workbench's form."""

import codecs
import json
import re

import numpy as np
import pytest

from kernelscope import cli
from kernelscope_engine.base.paths import KERNELS, ROOT
from kernelscope_engine.tracing.record.reading import read_kernels
from tools.workbench.arguments import Filling, slots_of
from tools.workbench.examples import EXAMPLES
from tools.workbench.running import own_program, plan_of, run_plan
from tools.workbench.setup import Setup
from tools.workbench.values import with_values

HELPERS = """\
#pragma once
#define GLUE_(a, b) a##b
#define GLUE(a, b) GLUE_(a, b)
#define VECTOR(n) GLUE(TYPE, n)
#define IMAGE(name) __global uchar *name##_ptr, uint name##_stride_y, uint name##_offset
typedef struct { __global uchar *ptr; int stride_y; } Image;
#define AS_IMAGE(name) image_at(name##_ptr + name##_offset, name##_stride_y)
inline Image image_at(__global uchar *ptr, uint stride_y) {
  Image made = {.ptr = ptr + get_global_id(1) * stride_y, .stride_y = stride_y};
  return made;
}
inline __global uchar *across(const Image *image, int x) { return image->ptr + x * sizeof(TYPE); }
"""
LIBRARY = """\
// Größe: 4 × n, 画像
#include "detail/helpers.h"
typedef struct { float gain; int2 unused; } Options;
__kernel void first(read_only image2d_t picture) {}
__kernel void scale(IMAGE(src), IMAGE(dst), __local int *seen, __global int *totals, Options o) {
  const Image src = AS_IMAGE(src), dst = AS_IMAGE(dst);
  const int x = 4 * get_global_id(0), l = get_local_id(1);
  __global VECTOR(4) *out = (__global VECTOR(4) *)across(&dst, x);
  out->wzyx = vload4(0, (__global TYPE *)across(&src, x));
  (*out).lo *= o.gain;
  *(__global TYPE *)across(&dst, x + 3) += 1;
  seen[l] = l;
  seen[l]++;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(totals, seen[2 - l]);
}
"""


def test_a_librarys_kernel_as_it_is_pasted_becomes_a_form_and_runs(device):
    pasted = "\ufeff" + LIBRARY.replace("\n", "\r\n").replace("  ", "\u00a0\u00a0")
    files = {"k.cl": pasted, "detail/helpers.h": HELPERS}
    program = own_program(files, "-D TYPE=float")
    kernels = read_kernels(program, device)
    assert "parameter 'picture'" in str(kernels["first"])
    assert kernels["scale"].dimensions == 2
    slots = slots_of(kernels["scale"].parameters)
    given = {
        "src_ptr": Filling("3x9", "random", "float32"),
        "src_stride_y": "36",
        "src_offset": "0x4",
        "dst_ptr": Filling("3 × 8", "output", "float32"),
        "dst_stride_y": "32u",
        "dst_offset": "0",
        "seen": "12",
        "totals": Filling("[100]", "typed"),
        "o.gain": "2.0f",
        "o.unused": "7",
    }
    assert [slot.name for slot in slots] == list(given)
    setup = Setup(files, "-D TYPE=float", "", "scale", "2x3", "1x3", arguments=given)
    trace = run_plan(plan_of(setup, device))
    assert trace.findings == []
    expected = trace.before["src_ptr"][:, 1:].reshape(3, 2, 4)[..., ::-1] * np.float32([2, 2, 1, 1])
    expected += np.float32([0, 0, 0, 1])
    assert np.array_equal(trace.buffers["dst_ptr"], expected.reshape(3, 8))
    assert trace.buffers["totals"].tolist() == [112]


def run_example(name, device, mend=("", "")):
    example = EXAMPLES[name]
    source = Setup({"kernel.cl": example.source.replace(*mend)})
    form = example.form | {"fill_in": "random", "seed": "5"}
    return run_plan(plan_of(with_values(source, form), device))


@pytest.mark.exhaustive
def test_the_examples_do_what_their_comments_say(device):
    turned = run_example("transpose", device)
    assert np.array_equal(turned.buffers["out"], turned.before["in"].T)
    counted = run_example("histogram", device)
    digits = counted.before["in"].ravel() % 10
    assert counted.buffers["counts"].tolist() == np.bincount(digits, minlength=10).tolist()
    mended = run_example("reduction", device, ("    }\n", "    }\nbarrier(CLK_LOCAL_MEM_FENCE);"))
    assert np.array_equal(mended.buffers["sums"], mended.before["in"].sum(axis=1))
    assert turned.findings == counted.findings == mended.findings == []
    assert [finding.kind for finding in run_example("reduction", device).findings] == ["race"]


@pytest.fixture
def trace(best_device, capsys):
    def call(file, *args):
        code = cli.main(["trace", str(file), *args])
        return code, "".join(capsys.readouterr())

    return call


def adding(**changes):
    values = {"a": "12", "b": "3x4:random", "out": "12:output", "n": "12"} | changes
    args = [f"--arg={name}={value}" for name, value in values.items() if value is not None]
    return KERNELS / "workbench" / "add.cl", "--global", "16", *args


def test_a_sound_kernel_exits_with_0_and_prints_its_cost(trace):
    code, text = trace(*adding(), "--cost", "--width", "4", "--segment", "16")
    assert (code, "No findings." in text) == (0, True)
    assert "sub-groups of 4, segments of 16 bytes" in text
    assert "14 store out 3 4 of 4 none 1 segment 1 coalesced" in " ".join(text.split())
    assert "sub-groups of 32, sectors of 32 bytes" in trace(*adding(), "--cost")[1]
    assert trace(*adding(), "--profile", "intel", "--banks", "4")[0] == 2


def test_a_buffer_may_be_another_or_null_and_what_never_ran_is_said(trace, tmp_path):
    file = tmp_path / "k.cl"
    file.write_text(
        "__kernel void k(__global int *a, __global int *o, int n) {\n"
        "  for (int i = 0; i < n; i++) o[get_global_id(0)] += a[0]; }"
    )

    def run(a, o, n=1):
        return trace(str(file), "--global", "2", f"--arg=a={a}", f"--arg=o={o}", f"--arg=n={n}")

    assert run(2, "2:ones")[0] == 0
    assert "an output that starts as junk" in run(2, "2:output")[1]
    assert "writes o[0] and work-item 1 reads it as a[0]" in run("o", 2)[1]
    assert "through a null pointer" in run("NULL", 2)[1]
    assert "a cannot be the same array as a" in run("a", 2)[1]
    assert run("n", "2*n")[0] == 0
    code, text = run(2, 2, n=0)
    assert (code, text.splitlines()[-1]) == (0, "No findings, but a loop never ran.")


def test_findings_are_printed_and_exit_with_1_and_the_player_is_written(trace, tmp_path):
    code, text = trace(*adding(n="13", b="16", out="16:output"), "--html", str(tmp_path / "p.html"))
    assert code == 1
    assert "Out of bounds: add.cl line 13: work-item 12 reads a[12], but a has 12" in text
    assert "Never written: add.cl line 14: the work-items leave 3 of the 16 elements of out" in text
    assert "data-scene=" in (tmp_path / "p.html").read_text(encoding="utf-8")


def test_a_result_that_its_type_cannot_hold_is_said_to_be_so(trace):
    launch = "--global=8", "--local=8", "--arg=in=8", "--arg=sums=1", "--arg=part=32"
    text = trace(KERNELS / "workbench" / "reduction.cl", *launch, "--reference=sums = 2**31")[1]
    assert "NumPy has 2147483648, which int32 cannot hold" in text


def test_a_buffer_comes_from_a_file(trace, tmp_path):
    np.save(tmp_path / "short.npy", np.arange(11))
    code, text = trace(*adding(a=f"@{tmp_path / 'short.npy'}"))
    assert (code, "reads a[11], but a has 11 elements" in text) == (1, True)


@pytest.mark.parametrize(
    ("changes", "more", "message"),
    [
        ({"n": None}, [], "--arg a=SHAPE --arg b=SHAPE --arg out=SHAPE --arg n=NUMBER"),
        ({"n": "many"}, [], "n is 'many'; give a number"),
        ({"n": "2.5"}, [], "int32 holds only whole numbers"),
        ({"a": "0x3"}, [], "The shape of a is '0x3'"),
        ({"a": "4:plenty"}, [], "The fill of a is 'plenty'"),
        ({"a": "4:ones:int8"}, [], "a holds float32"),
        ({"a": "99999x99999x99999"}, [], "past the limit of 32.0 MiB"),
        ({"a": "@absent.npy"}, [], "absent.npy cannot be read"),
        ({}, ["--global", "1024x1024"], "past the limit of 262,144"),
        ({}, ["--local", "5"], "does not divide"),
        ({}, ["--kernel", "sub"], "the file has add"),
        ({}, ["--segment", "100"], "power of 2"),
        ({}, ["-D", "2x"], "give each macro a C name"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_cause(trace, changes, more, message):
    code, text = trace(*adding(**changes), *more)
    assert (code, message in text) == (2, True), text


def test_headers_come_from_the_files_folder_and_the_named_ones_alone(trace, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "beside.h").write_text("#define N 1\n")
    main = tmp_path / "src" / "k.cl"
    text = '#include "../beside.h"\r\n__kernel void k(__global int *out) { out[N] = M; }'
    main.write_bytes(codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
    launch = main, "--global=1", "--arg=out=2"
    assert "includes '../beside.h', which is not among the headers" in trace(*launch)[1]
    code, said = trace(*launch, "-I", str(tmp_path))
    assert (code, "k.cl:2:" in said, "'M'" in said) == (2, True, True)
    assert trace(*launch, "-I", str(tmp_path), "-DM=3 + 4")[0] == 0


def test_the_manual_s_race_is_found_and_its_cure_works(best_device, tmp_path, monkeypatch, capsys):
    manual = (ROOT / "docs" / "finding-a-race.md").read_text(encoding="utf-8")
    racy, barrier = re.findall(r"(?s)```c\n(.*?)```", manual)
    command = re.search(r"\./run (trace .*)", manual)[1].split()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reverse.cl").write_text(racy)
    assert cli.main(command) == 1
    assert re.search(r"(?m)^> (.*)", manual)[1] in capsys.readouterr().out
    (tmp_path / "reverse.cl").write_text(racy.replace("  out[i]", barrier + "  out[i]"))
    assert cli.main(command) == 0


SIZED = (
    KERNELS / "workbench" / "add.cl", "--size", "n=12", "--grid", "ceil(n/8)", "--block", "8",
    "--arg=a=n:counting", "--arg=b=n:random", "--arg=out=n:output",
)  # fmt: skip


def test_a_saved_kernel_runs_again_and_flags_override_it(trace, tmp_path):
    saved, arrays = tmp_path / "add.kernel.toml", tmp_path / "out.npz"
    code, text = trace(*SIZED, "--reference", "out = a + b", "--save-kernel", str(saved))
    assert (code, "out matches NumPy exactly" in text) == (0, True)
    assert trace(saved) == (code, text)
    assert trace(saved, "--size=n=5", "--arg=b=n:ones", "--save", str(arrays))[0] == 0
    with np.load(arrays) as file:
        assert file["out"].tolist() == file["numpy/out"].tolist() == [2, 3, 4, 5, 6]
    (tmp_path / "near.py").write_text("t = a + b\r\nout = t + 0.01\r\n", encoding="utf-16")
    near = "--reference", f"@{tmp_path / 'near.py'}"
    assert (trace(saved, *near)[0], trace(saved, *near, "--tolerance=atol=0.02")[0]) == (1, 0)


def test_no_output_replaces_an_input_or_another_output(trace, tmp_path):
    data, kernel, page = tmp_path / "data.npz", tmp_path / "k.cl", str(tmp_path / "page")
    np.savez(data, a=np.ones(12, "f4"))
    kernel.write_bytes(SIZED[0].read_bytes())
    launch = kernel, *(each for each in SIZED[1:] if "=a=" not in each), f"--arg=a=@{data}"
    for flags in ([f"--save={data}"], [f"--html={kernel}"], ["--save", page, "--html", page]):
        assert "one of the command's other files" in trace(*launch, *flags)[1]
    assert "end its name in .toml" in trace(*launch, f"--save-kernel={kernel}")[1]
    assert (list(np.load(data)), kernel.read_bytes()) == (["a"], SIZED[0].read_bytes())


def test_inputs_that_are_given_no_fill_differ_once_there_is_a_reference(trace):
    launch = *SIZED[:7], "--arg=a=n", "--arg=b=n", "--arg=out=n"
    assert [trace(*launch, f"--reference=out = a + {x}")[0] for x in "ba"] == [0, 1]


@pytest.mark.parametrize("call", ["input()", "exit()"])
def test_a_reference_cannot_take_the_worker_s_input(trace, call):
    assert "reference line 1: " in trace(*SIZED, "--reference", call)[1]
    assert trace(*SIZED, "--reference", "out = a + b")[0] == 0


def test_json_is_all_that_is_printed_even_for_an_error(best_device, capsys):
    def report(*args):
        code = cli.main(["trace", *map(str, SIZED), "--json", *args])
        return code, json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    code, wrong = report("--reference", "print(1); out = a + b; out[9] = np.nan", "--cost")
    assert (code, wrong["version"], wrong["ok"], len(wrong["costs"])) == (1, 1, False, 3)
    first = wrong["comparisons"][0]["first_wrong"]
    assert (first["index"], first["expected"], first["store"]["item"]) == ([9], "NaN", 9)
    assert [(each["kind"], each["line"]) for each in wrong["findings"]] == [("wrong_value", 14)]
    code, right = report("--reference", "out = a + b", "--awkward", "--time", "n=1000")
    assert (code, right["awkward"]["failure"], right["time"]["bytes"]) == (0, None, 12_000)
    assert {"n": 9} in right["awkward"]["passed"]
    code, late = report("--reference", "out = a + b + (n == 7)", "--awkward")
    assert (code, late["findings"], late["awkward"]["failure"]["sizes"]) == (1, [], {"n": 7})
    code, broken = report("--reference", "c = a + b")
    assert (code, broken["ok"], "assigns no buffer" in broken["error"]) == (2, False, True)


SUMS = """\
#include <cstdio>
template <typename T, int BLOCK>
__global__ void reduce(const T *global, T *sums, int n) {
  extern __shared__ T part[];
  const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = i < n ? global[i] : 0;
  __syncthreads();
  for (int s = BLOCK / 2; s > 0; s /= 2) {
    if (t < s) part[t] += part[t + s];
    __syncthreads();
  }
  if (t == 0) atomicAdd(sums, part[0]);
}
int main() { reduce<int, 64><<<1, 64, 256>>>(0, 0, 0); }
"""


def test_a_cuda_template_with_a_grid_and_shared_bytes(trace, tmp_path):
    (tmp_path / "sums.cu").write_text(SUMS)
    launch = (
        tmp_path / "sums.cu", "--kernel", "reduce<float, 32>", "--size=n=100", "--block=32",
        "--grid=(n+31)/32", "--arg=global=n:random", "--arg=sums=1:zeros",
    )  # fmt: skip
    shared = "--shared=32*sizeof(float)"
    code, text = trace(*launch, shared, "--reference=sums = global_.sum()", "--time=n=10000")
    assert (code, "grid 4, block 32" in text, "GB/s" in text) == (0, True, True), text
    code, text = trace(*launch, shared, "--reference=sums = global_[1:].sum()")
    assert (code, "sums.cu line 12: thread 0 of block" in text) == (1, True), text
    assert "writes part[31], but part has 31" in trace(*launch, "--shared=124")[1]


def test_a_device_variable_starts_as_the_file_says(trace, tmp_path):
    (tmp_path / "count.cu").write_text("""
    __constant__ int step[2];
    __device__ int count = 5, other;
    __global__ void k() { atomicAdd(&count, step[1] + other); }""")
    launch = tmp_path / "count.cu", "--global=4", "--reference=count = [13]"
    code, text = trace(*launch, "--arg=step=2:counting")
    assert code == 0, text
    assert "--arg step=SHAPE" in trace(*launch)[1]
