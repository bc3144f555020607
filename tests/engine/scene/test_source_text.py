"""Colouring and wrapping of source."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelscope_engine.base.paths import ROOT
from kernelscope_engine.figures.still_words import wrapped
from kernelscope_engine.scene.source_text import lines_of
from tests.engine.scene.every_panel import LONG_LINES


def spelled(tokens):
    return "".join(token.text for token in tokens)


def test_opencl_s_words_are_told_from_names_and_comments():
    source = "#define N 4\n__local half8 my_half = vload4(i, global_id); /* if\nif */ WATCH(x);"
    tokens = [token for line in lines_of(source) for part in line for token in part]
    assert [(kind, text.strip()) for kind, text in tokens if kind and text.strip()] == [
        ("keyword", "#define N 4"),
        ("keyword", "__local"),
        ("type", "half8"),
        ("call", "vload4"),
        ("comment", "/* if"),
        ("comment", "if */"),
        ("watch", "WATCH(x);"),
    ]


@given(st.text(" \t\r\n\"'\\/*#()[],;=+a1é🙂", max_size=200))
def test_no_letter_is_lost_or_moved_to_another_line(source):
    lines = source.rstrip().split("\n")
    assert ["".join(map(spelled, line)) for line in lines_of(source)] == lines
    rows = wrapped(source, 24)
    assert all(len(spelled(row.tokens)) <= 24 for row in rows)
    for number, line in enumerate(lines, start=1):
        shown = "".join(spelled(row.tokens) for row in rows if row.number == number)
        assert "".join(shown.split()) == "".join(line.split())


def test_a_long_line_wraps_between_phrases_under_a_hanging_indent():
    assert [spelled(row.tokens) for row in wrapped("\n".join(LONG_LINES), 56)] == [
        "// One work-item computes one element of C, from a row",
        "   of A and a column of B.",
        "__kernel void multiply(__global const float *A,",
        "   __global const float *B, int K)",
        "    sum += A[row * lda + k] * B[k * ldb + col];",
        "       // two loads for each term",
        "  C[row * ldc + col] = alpha * sum",
        "     + beta * C[row * ldc + col] + bias[col] / 2;",
        "  for (int active = get_local_size(0) / 2; active;",
        "     active /= 2) {",
    ]


def test_a_very_long_source_is_whole_but_plain():
    lines = lines_of("int a;\n" * 10_000)
    assert lines == [[[], [("", "int a;")]]] * 10_000


@pytest.mark.parametrize("module", ["tools.check.runner", "tools.bench.measure"])
def test_checking_and_timing_a_device_load_no_pygments(module):
    code = f"import sys; sys.modules['pygments'] = None; import kernelscope.cli, {module}"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
