"""Numbers as people type, paste and save them."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelscope import InputError
from kernelscope_engine.data import read_file, read_text

CLEAN = [[1, -2.5, 3], [40, 0.125, -6]]
TABLES = {
    "commas": "1,-2.5,3\n40,0.125,-6\n",
    "spaces": "   1  -2.5   3\n  40  .125  -6",
    "tabs": "1\t-2.5\t3\n40\t0.125\t-6",
    "tabs and spaces": "1 -2.5\t3\n40\t0.125 -6",
    "semicolons": "1;-2.5;3\n40;0.125;-6",
    "decimal commas": "1;-2,5;3\n40;0,125;-6",
    "tabs and decimal commas": "1\t-2,5\t3\n40\t0,125\t-6",
    "spaces and decimal commas": "1 -2,5 3\n40 0,125 -6",
    "quoted decimal commas": '1,"-2,5",3\n40,"0,125",-6',
    "quotes": '"1","-2.5","3"\n"40","0.125","-6"',
    "header": "a,b,c\n1,-2.5,3\n40,0.125,-6",
    "title": "Weights, layer 3; final\n\nx 1;x 2;x 3\n1;-2,5;3\n40;0,125;-6",
    "short title": "Table 1\n1 -2.5 3\n40 0.125 -6",
    "Excel's hint": "sep=;\n1;-2,5;3\n40;0,125;-6",
    "comments": "# 1 2 3\n1 -2.5 3\n% more\n40 0.125 -6",
    "blank lines": "\n\n1,-2.5,3\n\n,,\n \n40,0.125,-6\n\n",
    "CRLF and BOM": "\ufeff1,-2.5,3\r\n40,0.125,-6\r\n",
    "CR": "1,-2.5,3\r40,0.125,-6",
    "trailing separators": "1,-2.5,3,,\n40,0.125,-6,\n",
    "trailing semicolons": "1, -2.5, 3;\n40, 0.125, -6;",
    "an empty margin": ",1,-2.5,3\n,40,0.125,-6",
    "row labels": "top,1,-2.5,3\nbottom,40,0.125,-6",
    "remarks": "a,b,c,note\n-,mm,-,\n1,-2.5,3,seen\n40,0.125,-6,new",
    "Markdown": "| a | b | c |\n|---|--:|---|\n| 1 | -2.5 | 3 |\n| 40 | 0.125 | -6 |",
    "a code fence": "```\n\uff11,-2.5,3\n40,0.125,-6\n```",
    "Unicode": "1\u00a0−2.5\u202f3\n40\u00a00.125\u00a0–6",
    "exponents and fractions": "1e0 -5/2 +3\n4E1 1 / 8 -6.",
    "one line": "1 -2.5 3; 40 0.125 -6",
    "MATLAB": "A = [1 -2.5 3; 40, 0.125, -6];",
    "MATLAB on two lines": "[1 -2.5 3\n 40 0.125 -6]",
    "MATLAB's display": "A =\n\n    1.0000   -2.5000    3.0000\n   40.0000    0.1250   -6.0000\n",
    "Python": "[[1, -2.5, 3],\n [40, 0.125, -6],\n]",
    "tuples": "((1,-2.5,3),(40,0.125,-6))",
    "a list to a line": "[1, -2.5, 3]\n[40, 0.125, -6]",
    "C": "{{1, -2.5, 3}, {40, 0.125, -6}};",
    "NumPy source": "import numpy as np\nx = np.array([[1,-2.5,3],[40,.125,-6]], dtype='f4')  # hi",
    "NumPy scalars": repr([list(row) for row in np.array(CLEAN, np.float32)]),
    "PyTorch": "tensor([[1., -2.5, 3.],\n [40., 0.125, -6.]], device='cuda:0', dtype=torch.half)",
}


def only(own):
    (array,) = own.values()
    return array


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_read_however_it_is_written(name):
    assert only(read_text(TABLES[name])).tolist() == CLEAN
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert only(read_file("t.csv", TABLES[name].encode(encoding))).tolist() == CLEAN


def test_a_heading_in_an_old_code_page_is_left_out_and_said_to_be():
    own = read_file("t.csv", "Größe;Maß\n1,5;2\n".encode("cp1252"))
    assert only(own).tolist() == [[1.5, 2]]
    assert "Left out 1 heading line" in own.notes[0]


@pytest.mark.parametrize("columns", [None, list("abcd")])
@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"sep": ";", "decimal": ","}, {"sep": "\t"}, {"quoting": 1}]
)
def test_what_pandas_writes(columns, options):
    x = np.random.default_rng(1).normal(size=(3, 4))
    saved = pd.DataFrame(x, columns=columns).to_csv(**options)
    assert np.array_equal(only(read_file("t.csv", saved.encode())), x)


def test_a_printed_data_frame_loses_its_index():
    assert only(read_text(str(pd.DataFrame(CLEAN, columns=list("abc"))))).tolist() == CLEAN


def test_a_first_row_that_could_number_the_columns_is_kept_and_pointed_out():
    own = read_file("t.csv", b"0,1,2\n3,4,5\n")
    assert only(own).tolist() == [[0, 1, 2], [3, 4, 5]]
    assert "Line 1 was read as values" in own.notes[0]


@pytest.mark.parametrize("shape", [(5,), (47,), (1, 3), (3, 1), (3, 41), (2, 3, 5), (2, 1, 3, 4)])
@pytest.mark.parametrize("dtype", ["int8", "float16", "float64", "bool"])
def test_what_numpy_prints_and_saves(shape, dtype):
    x = np.random.default_rng(2).integers(-99, 99, shape).astype(dtype)
    for text in (repr(x), str(x), repr(x.tolist())):
        assert only(read_text(text)).tolist() == x.tolist()
    if x.ndim == 2:
        np.savetxt(saved := io.BytesIO(), x, header="made here")
        assert np.array_equal(only(read_file("x.txt", saved.getvalue())), x)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1.234,5;2.000", [[1234.5, 2000]]),
        ('"1,234.5","2,000"', [[1234.5, 2000]]),
        ("1\u00a0234,5;7\n1;2", [[1234.5, 7], [1, 2]]),
        ("1,234;0,5\n1;2", [[1.234, 0.5], [1, 2]]),
        ("1.234;2.345", [[1.234, 2.345]]),
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("255,128,100", [[255, 128, 100]]),
        ("x,y\n1,234", [[1, 234]]),
        ("[1,234]", [1, 234]),
        ("1,2,3;4,5,6", [[1, 2, 3], [4, 5, 6]]),
        ("inf,-Inf,−∞", [[np.inf, -np.inf, -np.inf]]),
        ("9007199254740993", [[2**53 + 1]]),
    ],
)
def test_marks_are_read_by_what_the_whole_table_proves(text, values):
    assert only(read_text(text)).tolist() == values


def test_a_point_among_semicolons_could_group_thousands():
    with pytest.raises(InputError, match=r"Line 2 has '1\.900', whose point could"):
        read_file("t.csv", b"1;2\n3;1.900")
    assert only(read_file("t.csv", b"1.125;2.000")).tolist() == [[1.125, 2]]


def test_nan_and_minus_zero_survive():
    x = only(read_text("NaN nan\n-0 0"))
    assert np.isnan(x[0]).all()
    assert np.signbit(x[1]).tolist() == [True, False]


def test_several_arrays_have_names():
    own = read_text("A =\n1 2\n3 4\n\nB = [5; 6]\nbias = 7 8")
    assert {name: each.tolist() for name, each in own.items()} == {
        "A": [[1, 2], [3, 4]],
        "B": [[5], [6]],
        "bias": [[7, 8]],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("[]", "empty"),
        ("A =\nB = [1]", "A is empty"),
        ("a b c", "Line 1 has 'a', which is not a number"),
        ("1,234", "Line 1 has '1,234', whose comma could"),
        ("1,234,567", "whose comma could"),
        ("2,5\n1,05", "Line 2 has '1,05', whose comma could"),
        ("7;8\n1,234;5", "Line 2 has '1,234'.*write 1.2340 or 1234"),
        ("1,5;2,5", "one row with decimal commas or several rows"),
        ("0,5;1\n0.5;1", "Line 2 has '0.5', but line 1 has '0,5'"),
        ("[0,5 1,5]", "could be a decimal point"),
        ("1 2\n\n3", "Line 3 has a row of 1 value, but the first row has 2"),
        ("[[1, 2],\n [3]]", "Line 2 has a row of 1 value, but the first is a row of 2"),
        ("[1 2; 3]", "a row of 1 value"),
        ("[[1, 2], 3]", "a single number"),
        ("1,,3\n4,5,6", "Line 1 has nothing in column 2"),
        ("1\t2\t3\n4\t\t6", "Line 2 has nothing in column 2"),
        ("[1,,2]", "twice in a row"),
        ("x 2\n3 4", "Line 1 has 'x'"),
        ("1O\n2", "Line 1 has '1O'"),
        ("#DIV/0!\n2", "Line 1 has '#DIV/0!'"),
        ("1 2\n3 4\nTotal 10", "Line 3 has 'Total'"),
        ("5%,6%\n1,2", "'5%'"),
        ("1 2\nB = [3]", "before the first name"),
        ("A = [1]\nA = [2]", "Line 2 has 'A', a name that is taken"),
        (repr(np.arange(5000)), "values were left out"),
        (str(np.ones((99, 99))), "values were left out"),
        (repr(np.array([1 + 2j])), "complex"),
        ("1+2i 3", "complex"),
        ("[[1, 2], [3, 4]", "never closed"),
        ("[1, 2))", "closes nothing"),
        ("[1 2; 3 4]'", "not a number"),
        ("[1, 2] * 3", "'\\*'"),
        ("np.arange(5)", "'np.arange'"),
        ("[" * 99, "too many"),
        ("[" + "10 " * 22 + "\n" + "10 " * 22 + "]", "a whole row or the start of a long one"),
        ("1/0", "divides by zero"),
        ("1e999", "too large"),
        pytest.param("1 " * 2**22, "past the limit of 4,194,304", id="long"),
        pytest.param("1\n" * 40_000, "40,000 lines, past the limit of 32,768", id="tall"),
        pytest.param("1," * 300_000, "past the limit of 262,144", id="many"),
    ],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(text)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*'0123,.;-e/[]()\n\t "=xA#|', "array(", "nan", "dtype=f"])))
def test_any_text_gives_arrays_or_a_sentence(pieces):
    try:
        sizes = [each.size for each in read_text("".join(pieces)).values()]
    except InputError:
        return
    assert min(sizes) > 0
