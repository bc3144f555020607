"""Sizes as expressions, and a setup as a file and as a link."""

import base64
import zlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelscope_engine.base.errors import InputError
from tools.workbench.arguments import FILLS, Filling
from tools.workbench.running import own_program
from tools.workbench.setup import Setup
from tools.workbench.setup_file import MOST_BYTES, as_file, as_link, from_file, from_link
from tools.workbench.sizes import Scope, constants_of, read_named_sizes

NAMES = {"M": "6", "K": "0x10", "N": "M*3 + 1", "n": "300u", "nx": "5", "x": "2", "max_n": "9"}


@pytest.mark.parametrize(("text", "sizes"), [
    ("6x7", (6, 7)), ("8,8", (8, 8)), ("6*7", (6, 7)), ("6 7", (6, 7)), (" (64,) ", (64,)),
    ("[3 × 8]", (3, 8)), ("4X4X2", (4, 4, 2)), ("M x K", (6, 16)), ("MxK", (6, 16)),
    ("M*K", (96,)), ("2xMx3", (2, 6, 3)), ("(M, K)", (6, 16)), ("M K", (6, 16)),
    ("(M+1)x(K-1)", (7, 15)), ("ceil(N/16)*16", (32,)), ("(n+255)/256", (2,)),
    ("(n+255)/256*256", (512,)), ("cdiv(n, 7), min(M, K)", (43, 6)), ("nx x x", (5, 2)),
    ("nxxnx", (5, 5)), ("max_n", (9,)), ("1 << M", (64,)), ("2**M - 1", (63,)), ("1e3", (1000,)),
    ("K * sizeof(float4)", (256,)), ("n // 7 % 5", (2,)), ("ceil(n / 256.0f)", (2,)),
    ("M - 1 x K + 1", (5, 17)), ("true + false", (1,)),
])  # fmt: skip
def test_sizes_as_people_write_them(text, sizes):
    assert Scope(NAMES).sizes("It", text) == sizes


def test_whole_numbers_divide_as_in_c_but_for_a_float_argument():
    scope = Scope({**NAMES, "scale": "1/K"}, ["scale"])
    assert [scope.number("", t) for t in ("-7/2", "1/K", "1.0/K", "scale")] == [
        -3,
        0,
        1 / 16,
        1 / 16,
    ]


@pytest.mark.parametrize(("text", "message"), [
    ("0x3", "from 1 up"), ("M - 6", "comes to 0"), ("M / 4.0", "comes to 1.5"), ("", "give sizes"),
    ("Q", "say what Q is"), ("M / (K - 16)", "divides by 0"), ("9**9**9", "cannot be worked out"),
    ("1 << 999", "cannot be worked out"), ("2M", "give sizes"), ("(M", "give sizes"),
    ("__import__('os')", "say what __import__ is"), ("a", "a from b from a"),
    ("M+" * 999, "at most"),    ("1e999", "cannot be worked out"),
    pytest.param("(" * 9999 + ")" * 9999, "at most", id="deep"),
])  # fmt: skip
def test_a_bad_size_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        Scope(NAMES | {"a": "b", "b": "a"}).sizes("It", text)


PIECES = [*NAMES, *"()[]+-*/%,x. 0179", "**", "<<", "ceil(", "sqrt(", "min(", "e", "0x"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_sizes_or_a_message(text):
    try:
        sizes = Scope(NAMES).sizes("It", text)
    except InputError:
        return
    assert all(type(n) is int and n >= 1 for n in sizes)


def test_names_come_from_the_sizes_the_defines_and_the_source():
    assert read_named_sizes("M = 6, N=min(M, 2) K=2*N;") == {"M": "6", "N": "min(M, 2)", "K": "2*N"}
    source = (
        "#define TILE (2 * W) // wide\n#ifndef W\n#define W 3\n#endif\n/*\n#define TILE 1\n*/\n"
        "#if A\n#define EITHER 1\n#else\n#define EITHER 2\n#endif\nconstexpr unsigned int BM = 8;"
    )
    constants = constants_of(own_program({"k.cl": source}, "-DW=4 -DT=float"))
    assert Scope(constants).numbers() == {"TILE": 8, "W": 4, "BM": 8}


texts = st.text("ab'\"\\\n\r\t\0\x7f é画😀#=[.", max_size=12)
arguments = texts | st.builds(Filling, texts, st.sampled_from(FILLS), texts)
setups = st.builds(
    Setup, st.dictionaries(texts, texts, min_size=1, max_size=3), *[texts] * 5, st.booleans(),
    st.dictionaries(texts, arguments, max_size=3), st.integers(0, 99), *[texts] * 3,
)  # fmt: skip


@settings(max_examples=100)
@given(setups)
def test_a_file_and_a_link_give_back_all_that_went_in(setup):
    assert from_file(as_file(setup).encode()) == setup
    assert [*from_link(as_link(setup)).files.items()] == [*setup.files.items()]


SAVED = """version = 1
grid = [2, "N"]
block = 16
tolerance = 1e-3
[arguments]
a = { shape = "N", fill = "random" }
b = { values = [1, 2] }
n = 4
[files]
"k.cu" = '''
one
two
'''
"""
OPENED = Setup(
    {"k.cu": "one\ntwo\n"}, "", "", "", "[2, N]", "16", True,
    {"a": Filling("N", "random"), "b": Filling("[1, 2]", "typed"), "n": "4"}, tolerance="0.001",
)  # fmt: skip


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_opens_as_it_is_typed_and_saved(encoding):
    assert from_file(SAVED.replace("\n", "\r\n").encode(encoding)) == OPENED


@pytest.mark.parametrize(("old", "new", "message"), [
    ("version = 1", "version = 2\nnovelty = 1", "has version 2"), ("version = 1", "", "no version"),
    ("two\n'''", "tw", "damaged"), ("block", "blocks", "key 'blocks'"), ("block", "local", "mixes"),
    pytest.param("n = 4", "n." * 100_000 + "n = 4", "over 32 dots", id="dots"),
    ("fill", "fil", "a has the key 'fil'"), ('"k.cu"', "k.cu", "a name with a dot"),
])  # fmt: skip
def test_a_bad_file_names_its_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        from_file(SAVED.replace(old, new))


def test_a_link_that_is_cut_changed_or_swells_is_refused():
    link = as_link(OPENED)
    for text in [*(link[:n] for n in range(len(link))), link[:40] + link[40:].swapcase(), "é"]:
        with pytest.raises(InputError, match="damaged or cut short"):
            from_link(text)
    with pytest.raises(InputError, match="past the limit"):
        from_link(base64.urlsafe_b64encode(zlib.compress(b" " * 2 * MOST_BYTES)).decode())
    with pytest.raises(InputError, match="save a file"):
        as_link(replace(OPENED, reference=str(list(range(50_000)))))
