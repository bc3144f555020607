"""Which kernels a CUDA file has, what they take, and what is refused. No device builds these."""

import re
from types import SimpleNamespace

import pytest

from kernelscope_engine.base.errors import BuildError, InputError
from kernelscope_engine.tracing.cuda.source import CudaSource
from kernelscope_engine.tracing.cuda.unit import Unit
from kernelscope_engine.tracing.parse.pasted import foreign_program, language_of
from kernelscope_engine.tracing.parse.preprocess import Expanded
from kernelscope_engine.tracing.record.reading import Signature, read_kernels
from tests.engine.tracing.recorded import line_of

FILE = r"""
#include <iostream>
#include <torch/extension.h>
#include "absent.h"
#define WIDTH 8
static cublasHandle_t handle; cudaEvent_t start, stop;
const int half = 2;
struct Matrix { int width; float *cells; void print() { std::cout << width; } };
template <typename T, int N, bool Flip = false> __global__ void fill(T *out) { *out = N; }
template <typename T> __global__ void deduced(T *out) { *out = threadIdx.z; }
template <int N> __global__ void unused(int *out) { static_assert(N > 2, "too few"); *out = N; }
extern "C" __global__ void __launch_bounds__(64) kernel(Matrix m, bool on, size_t n) {
  int start = threadIdx.y / half;
  m.cells[start] = on;
}
namespace gpu { __global__ void broken(float *a) { a[0] = missing; } }
__global__ void ptx(int *a) { asm volatile("mov.u32 %0, %laneid;" : "=r"(a[0])); }
template __global__ void fill<int, WIDTH, true>(int *);
torch::Tensor kernel(torch::Tensor a) { return a; }
template <class T> void launch(T *p) { deduced<<<1, 1>>>(p); }
int main() {
  std::vector<float> host(1'000);
  puts(R"x(a "raw" string, ??!
  #include "/etc/hosts")x");
  const int n = 4;
  float *p; __half *h;
  fill<float, n * 2><<<1, 32>>>(p);
  fill<double, 3> << <1, 32 >> > (host.data());
  launch(h);
}
"""


def test_operators_of_vectors_are_sought_in_a_missing_header():
    with pytest.raises(BuildError, match=r"if helper_math\.h has it"):
        translated('#include "helper_math.h"\n__global__ void k(float3 *a) { *a = a[1] + a[2]; }')


@pytest.mark.parametrize("around", ["%%writefile add.cu\n{}", "%%cuda\n{}", "```c++\n{}\n```\n"])
def test_a_cell_of_a_notebook_is_read_with_its_lines(around):
    assert set(translated(around.format("__global__ void k() {}")).origins) == {("kernel.cu", 2)}


def test_a_comment_that_ends_as_a_trigraph_ends_with_its_line():
    assert "731" in translated("__global__ void k(int *a) { // why??/\n a[0] = 731;\n}").text


def translated(source, kernel="k", extensions=("cl_khr_fp64",), **headers):
    program = foreign_program(source, {}, headers, "cuda")
    device = SimpleNamespace(extensions=extensions, platform="")
    return CudaSource(program, kernel).translated(kernel, device)


@pytest.mark.parametrize(
    ("source", "language"),
    [
        ("__global__ void k() {}", "cuda"),
        ("#define KERNEL __global__\nKERNEL void k() {} // not __kernel", "cuda"),
        ('// was __global__\nkernel void k() { printf("__global__"); }', "opencl"),
        ("#define __global__ __kernel\n__global__ void k() {}", "opencl"),
    ],
)
def test_the_text_tells_its_language(source, language):
    assert language_of(source) == language
    assert foreign_program(source, {}, {}, "cuda").language == "cuda"
    with pytest.raises(InputError, match="language must be"):
        foreign_program(source, {}, {}, "hip")


def test_a_whole_file_lists_its_kernels(best_device):
    found = read_kernels(foreign_program(FILE, {}, {}), best_device, also="unused<WIDTH / 2>")
    signatures = {name: each for name, each in found.items() if isinstance(each, Signature)}
    assert {
        name: (each.dimensions, [f"{p.name} {p.dtype}" for p in each.parameters])
        for name, each in signatures.items()
    } == {
        "fill<float, 8, false>": (1, ["out float32"]),
        "fill<int, 8, true>": (1, ["out int32"]),
        "fill<double, 3, false>": (1, ["out float64"]),
        "deduced<half>": (3, ["out float16"]),
        "kernel": (2, ["m_width int32", "m_cells float32", "on uint8", "n uint64"]),
        "unused<WIDTH / 2>": (1, ["out int32"]),
    }
    assert found.keys() - signatures.keys() == {"unused", "gpu::broken", "ptx"}
    assert "with N filled in, such as unused<32>" in str(found["unused"])
    assert f"inline PTX at kernel.cu line {line_of(FILE, 'asm')}" in str(found["ptx"])
    assert isinstance(found["gpu::broken"], BuildError)
    assert re.match(rf"kernel.cu:{line_of(FILE, 'missing')}: .*absent.h", found["gpu::broken"].log)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unused<1>", "too few"),
        ("unused<float>", "does not fit its template; name an instance, with N"),
        ("fill", "fill is a template; .* such as fill<float, 8, false>"),
        ("fill<int, 1>; int x", "no kernel named .* choose from fill<"),
        ("main", "no kernel named 'main'"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises((InputError, BuildError), match=message):
        translated(FILE, name)


def test_the_prelude_has_no_error_of_its_own():
    assert [str(each) for each in Unit(Expanded("", ())).diagnostics] == []


def test_an_instance_in_error_spares_the_others():
    source = """
    template <class T> __device__ T low(T x) { return x & 1; }
    template <class T> __global__ void k(T *a) { *a = low(*a); }
    void host(int *i, float *f) { k<<<1, 1>>>(f); k<<<1, 1>>>(i); }"""
    assert " & " in translated(source, "k<int>").text
    with pytest.raises(BuildError, match=r"kernel\.cu:2: error: invalid operands"):
        translated(source, "k<float>")


@pytest.mark.parametrize(
    ("before", "body", "message"),
    [
        ("", "float *p = g;\np = s; // here", "may point into global or into shared memory"),
        ("", "float x;\n*(n ? g : &x) = 1; // here", "into local or into global memory"),
        ("__device__ float *f(float *a, float *b) {\nif (*a) return a;\nreturn b; } // here",
         "*f(g, s) = 1;", "global or into shared"),
        ("", "float x = 0;\natomicAdd(&x, 1); // here", "an atomic on local memory"),
        ("", "g = (float *)(size_t)n; // here", "a pointer made from a number"),
        ("", "__shared__ float *p;\np = g; // here", "a pointer kept in memory"),
        ("", "nvcuda::wmma::fragment<int> f; // here", "tensor cores"),
        ("__global__ void child() {}", "child<<<1, 1>>>(); // here", "a launch from a kernel"),
        ("", "cooperative_groups::this_grid().sync(); // here", "a barrier across the grid"),
        ("typedef __nv_bfloat16 real; // here", "real x = 1; *g = x;", "__nv_bfloat16"),
        ("", "*g = tex2D<float>(n, 0, 0); // here", "textures"),
        ("", "*g = __shfl_down(*g, 1); // here", "use __shfl_down_sync"),
        ("", "*g = erfinvf(*g); // here", r"run erfinvf\(\)"),
        ("", "*g = __fadd_rz(*g, 1); // here", "use its _rn form"),
        ("", "std::array<int, 2> a; // here", "the library's std::array"),
        ("", "for (int a : {1, 2}) *g += a; // here", "a range-for over a list"),
        ("", "cuFloatComplex z; // here", "the library's cuFloatComplex"),
        ("", "auto f = [&] { return n; }; // here", "a lambda"),
        pytest.param("", f"n = n{' + n' * 30000}; // here", "nested past the limit", id="long"),
        ("", "int &r = ++n; // here", "a reference to this value"),
        ("", "g = new float; // here", "cannot run new"),
        ("", "n = n ?: 2; // here", r"`n \?: 2`"),
        ("__device__ int f(int n) { return n ? f(n - 1) : 0; } // here", "f(n);", "recursion"),
        ("__device__ int f(int);", "f(n); // here", "declared but not defined"),
        ("struct A { int a : 3; }; // here", "A a;", "a bit-field"),
        ("struct A { int a; };\nstruct B : A {}; // here", "B b;", "a base class"),
        ("struct A { __device__ ~A() { __syncthreads(); } }; // here", "A a;", "a destructor"),
    ],
)  # fmt: skip
def test_what_is_left_is_refused_by_line(before, body, message):
    source = f"{before}\n__global__ void k(float *g, int n) {{\n__shared__ float s[4];\n{body}\n}}"
    with pytest.raises(InputError, match=message) as refusal:
        translated(source)
    assert f"kernel.cu line {line_of(source, '// here')};" in str(refusal.value)


@pytest.mark.parametrize(
    "source",
    [
        "__global__ void k(int *a) {\n*a = threadidx.x; // here\n}",
        "__global__ void k(int *a) {\n*a = 1 // here\n}",
        "__global__ void k(int *a) {\nif (*a) {\n*a = 1;\n} // here",
        "__global__ k(int *a) { // here\n*a = 1; }",
        "__global__ void k(flaot *a) { // here\n*a = 1; }",
        "__global__ void k(int *a { // here\n*a = 1; }",
        "int f() { return 1; }\n__global__ void k(int *a) {\n*a = f(); // here\n}",
        # Clang drops these uses without a word.
        "typedef unknown real; // here\n__global__ void k(int *a) { real x = 1; *a = x; }",
        "const int A = unknown; // here\nconst int B = A;\n__global__ void k(int *a) { *a = B; }",
        "struct S { unknown u; int v; }; // here\n__global__ void k(int *a) { S s; *a = s.v; }",
        "__device__ void f(unknown *p) {} // here\n__global__ void k(int *a) { f(a); }",
    ],
)
def test_a_mistake_is_reported_at_its_line(source):
    with pytest.raises(BuildError) as error:
        translated(source)
    assert error.value.log.startswith(f"kernel.cu:{line_of(source, '// here')}: error: ")


def test_a_header_keeps_its_own_lines():
    with pytest.raises(BuildError, match=r"tools\.cuh:2: error"):
        translated(
            '#include "../tools.cuh"\n__global__ void k(int *a) { *a = f(); }',
            **{"tools.cuh": "#pragma once\n__device__ int f() { return nothing; }"},
        )


@pytest.mark.parametrize(
    "lines",
    [
        '#include "{path}"',
        "#include <{path}>",
        '#define HASH #\nHASH include "{path}"',
        '%:include "{path}"',
        '#define RAW R\nauto s = RAW"x(")x" _Pragma("GCC dependency {path}") "";',
    ],
)
def test_no_file_of_this_computer_is_read(lines, tmp_path):
    (path := tmp_path / "secret.h").write_text("const int secret = 42;")
    source = lines.format(path=path.as_posix()) + "\n__global__ void k(int *a) { *a = secret; }"
    with pytest.raises(BuildError, match=r"stray|undeclared identifier 'secret'"):
        translated(source)


def test_a_device_without_doubles_still_takes_their_literals():
    assert (
        "double" not in translated("__global__ void k(float *a) { *a *= sqrt(.5); }", "k", ()).text
    )
    with pytest.raises(InputError, match=r"a double, which this device lacks, at kernel.cu line 1"):
        translated("__global__ void k(float *a) { double x = *a; }", "k", ())
