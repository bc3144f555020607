"""The kernels as teaching text: they can be read, and the first of each family can be pasted."""

import re

import numpy as np
import pytest

from kernelscope_engine.base.paths import KERNELS
from kernelscope_engine.device import inside
from kernelscope_engine.device.pool import pool_for
from ops.sources import load_program

FILES = sorted(path.relative_to(KERNELS).as_posix() for path in KERNELS.rglob("*.*"))
FOR_USERS = ("portable.h", "streaming.h")  # their names are fixed
ALONE = [
    *(f"gemm/gemm_{rung}.cl" for rung in ("naive", "local", "registers")),
    *("gemm/interleave.cl", "gemm/transpose.cl"),
    *("im2col/im2col_generic.cl", "im2col/col2im.cl", "concat/concat.cl", "binarize/binarize.cl"),
    *("conv3x3/conv3x3.cl", "conv3x3/conv3x3_scalar.cl"),
    *(file for file in FILES if re.fullmatch(r"(primer|workbench)/\w+\.cl", file)),
]
GROUP = 16


def text_of(file):
    return (KERNELS / file).read_text(encoding="utf-8")


def included_by(file):
    return re.findall(r'#\s*include\s*["<](.+)[">]', text_of(file))


@pytest.mark.parametrize("file", FILES)
def test_lines_have_at_most_80_columns(file):
    assert max(map(len, text_of(file).splitlines())) <= 80


def test_every_include_names_a_file_beside_it():
    includes = [(KERNELS / file).parent / name for file in FILES for name in included_by(file)]
    assert includes
    assert [path for path in includes if not path.is_file()] == []


@pytest.mark.parametrize("file", [file for file in FILES if file not in FOR_USERS])
def test_no_type_or_width_is_a_letter(file):
    assert re.findall(r"\b(?:[TLV]|[TMVH][L\d]|v(?:load|store)L)\b", text_of(file)) == []


@pytest.mark.parametrize("file", [file for file in FILES if file.endswith(".cl")])
def test_a_kernel_is_two_files_at_most_or_three_if_it_tunes_another(file):
    family, kernel = file.removesuffix(".cl").split("/")
    program = load_program(family, kernel)
    assert len(program.files) <= (3 if kernel.endswith("_tuned") else 2)
    assert not any("#include" in text for text in program.headers.values())


def built_raw(device, text, kernel):
    return inside.session(device).kernel(text, kernel).function_name


@pytest.mark.parametrize("file", ALONE)
def test_a_family_s_first_kernel_builds_with_nothing_added(device, file):
    kernel = (KERNELS / file).stem
    assert included_by(file) == []
    assert pool_for(device.driver).call(built_raw, device, text_of(file), kernel) == kernel


def run_raw(device, text, kernel, items, args):
    session = inside.session(device)
    bound = [session.upload("", a) if isinstance(a, np.ndarray) else a for a in args]
    session.launch(session.kernel(text, kernel), items, (GROUP, GROUP), bound)
    return session.download(bound[-2], args[-2].shape, args[-2].dtype)


def among_nans(matrix, offset, spare):
    """The pointer, offset and leading dimension of a matrix with NaN all round it."""
    rows = np.pad(matrix, ((0, 2), (0, spare)), constant_values=np.nan)
    buffer = np.pad(rows.ravel(), (offset, 0), constant_values=np.nan)
    return buffer, np.int32(offset), np.int32(rows.shape[1])


@pytest.mark.parametrize(("rung", "per_item"), [("naive", 1), ("local", 1), ("registers", 4)])
@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 7, 18), (67, 130, 35), (64, 128, 32)])
def test_a_pasted_gemm_is_right_for_any_shape(device, rung, per_item, shape):
    (m, n, k), random = shape, np.random.default_rng(0)
    a, b = (random.integers(-9, 10, size).astype(np.float32) for size in ((m, k), (k, n)))
    c = np.full((m + 2, n + 3), np.nan, np.float32)
    sizes = [*map(np.int32, shape), np.float32(-0.5)]
    args = [*sizes, *among_nans(a, 5, 1), *among_nans(b, 3, 2), c, np.int32(c.shape[1])]
    items = tuple(-(-size // (per_item * GROUP)) * GROUP for size in (n, m))
    kernel = f"gemm_{rung}"
    text = text_of(f"gemm/{kernel}.cl")
    got = pool_for(device.driver).call(run_raw, device, text, kernel, items, args)
    c[:m, :n] = -0.5 * (a @ b)
    np.testing.assert_array_equal(got, c)
