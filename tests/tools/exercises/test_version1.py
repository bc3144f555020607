"""An exercise.toml of version 1 keeps the kernels that it was written against."""

from functools import partial

import numpy as np
import pytest

import ops
from kernelscope_engine.run.editing import editing
from tools.exercises import version1
from tools.exercises.exercise import BrokenExerciseError
from tools.exercises.grading import grade
from tools.exercises.reading import read_exercise

TOML = """
version = 1
title = "Load a"
kind = "write"
level = "easy"
kernel = "gemm/gemm_naive.cl"
task = "Load it."
hints = ["Row m."]
why = "Because."
lines = "const float a = *at(lhs, A, m, k);"
starter = "const float a = 0;"
wrong = ["const float a = *at(lhs, A, 0, k);"]
"""
TRIALS = """
from functools import partial
from kernelscope import ops
from lessons.exercises.samples import Trials, sizes

def trials(rng):
    a, b = rng.uniform(1, 9, (3, 5)), rng.uniform(1, 9, (5, 2))
    yield {"name": "3×5", "operation": partial(ops.gemm, a, b, variant="naive", pitch=7, offset=2)}
"""


def values(*shape, dtype=np.float32):
    return np.random.default_rng(0).integers(1, 9, shape).astype(dtype)


A, B, C, X = values(5, 7), values(7, 6), values(5, 6), values(2, 2, 11, 12)
HALVES, FILTERS = X.astype(np.float16), values(3, 2, 3, 3)
PLACED = {"pitch": 13, "offset": 3}
GEMM = partial(ops.gemm, A, B, C, 2, 3, **PLACED)
FIXED = partial(GEMM, dtype="qs8", frac_bits=3)
PARTS = [values(2, 3, 1, 1), values(2, 300, 1, 1)]
CALLS = [
    *((f"gemm_{v}", partial(GEMM, variant=v)) for v in ops.matrices.product.VARIANTS),
    *((f"gemm_{v}", partial(GEMM, variant=v)) for v in ops.matrices.product.LADDER),
    ("gemm_midgard", FIXED),
    ("gemm_midgard", partial(GEMM, dtype="f16")),
    ("gemm_midgard", partial(GEMM, dtype="f16", accumulate="f32")),
    ("gemm_midgard", partial(ops.gemm_u8, A, B, 1, 2, 3, 5, 4)),
    ("gemm_vector", partial(ops.gemm, A[:1], B)),
    ("matrix_add", FIXED),
    ("pack_panels", partial(GEMM, variant="tuned_cpu")),
    *((f"pack_{how}", partial(GEMM, variant="tuned_gpu")) for how in ("turned", "aligned")),
    *((name, partial(getattr(ops, name), A, **PLACED)) for name in ("interleave", "transpose")),
    *(
        (f"{name}_tuned", partial(getattr(ops, name), A, variant="tuned"))
        for name in ("interleave", "transpose")
    ),
    ("add_bias", partial(ops.add_bias, A, A[0], "int16", **PLACED)),
    ("locally_connected", partial(ops.locally_connected, A, values(5, 7, 3))),
    *(
        (f"im2col_{v}", partial(ops.im2col, HALVES, window, bias=True, variant=v, **PLACED))
        for v, window in {
            **{"generic": 2, "generic_nopad": (2, 5), "reduced": (11, 12)},
            **{"1x1": 1, "3x3": 3, "5x5": 5, "11x11": 11, "tuned_cpu": 3, "tuned_gpu": 3},
        }.items()
    ),
    ("col2im", partial(ops.col2im, values(2, 6, 5), (2, 3), **PLACED)),
    *(
        (name, partial(ops.conv2d, X, FILTERS, stride=2, padding=1, variant="tuned_cpu"))
        for name in ("split_phases", "conv_tuned_cpu")
    ),
    ("concat", partial(ops.concat, [part - 4 for part in PARTS], "leaky_relu", 0.5)),
    ("concat_tuned", partial(ops.concat, PARTS, dtype="f16", variant="tuned")),
    ("binarize", partial(ops.binarize, HALVES, 4)),
    ("binarize", partial(ops.binarize, HALVES, 4, variant="vector", portable=True)),
    ("binarize_tuned", partial(ops.binarize, HALVES, 4, variant="tuned")),
    ("conv3x3", partial(ops.conv3x3, HALVES[:1, :, :4], FILTERS, 1, 1, "f16")),
    ("conv3x3_scalar", partial(ops.conv3x3, HALVES, FILTERS, 2, 1, "f16", variant="scalar")),
]


def written(folder, toml):
    (folder / "exercise.toml").write_text(toml, encoding="utf-8")
    (folder / "trials.py").write_text(TRIALS, encoding="utf-8")
    return folder


def test_it_opens_and_is_graded(tmp_path, best_device):
    exercise = read_exercise(written(tmp_path, TOML), "extra/old")
    versions = (exercise.solution, exercise.starter, *exercise.wrong)
    grades = [grade(exercise, exercise.files_with(lines), best_device, 0) for lines in versions]
    assert [each.error for each in grades] == [None] * 3
    assert [each.passed for each in grades] == [True, False, False]


def test_version_2_quotes_the_kernels_of_today(tmp_path):
    with pytest.raises(BrokenExerciseError, match=r"in gemm_naive\.cl once, not 0 times"):
        read_exercise(written(tmp_path, TOML.replace("version = 1", "version = 2")), "extra/new")


@pytest.mark.exhaustive
@pytest.mark.parametrize(("kernel", "call"), CALLS, ids=[kernel for kernel, _ in CALLS])
def test_an_operation_launches_each_of_its_kernels(best_device, kernel, call):
    edit = version1.Version1Edit(f"{kernel}.cl", {})
    with editing(edit):
        assert call(device=best_device, trace=True).ok
    assert "portable.h" in edit.traces[0].program.files
    assert [finding for trace in edit.traces for finding in trace.findings] == []
