"""Macros and directives give the tokens that C prescribes, within stated limits."""

import pytest

from kernelscope import DeviceError, InputError
from kernelscope_engine.device.launch import Program
from kernelscope_engine.tracing.parse.preprocess import expand
from tests.engine.tracing.recorded import rewritten


def expanded(lines, **headers):
    return expand(Program(lines.replace("|", "\n"), headers=headers), [])


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("#define f 3|#define e 4|#define L 5|1.0f .5f 1.e+3f 1LL f", "1.0f .5f 1.e+3f 1LL 3"),
        ("#define ab 7|#define BOTH a ## b|BOTH", "7"),
        ("#define J(a) a /* x */ ## /* y */ 1|J(v)", "v1"),
        ("#define J(a, b) a##b|J(, x) J(1., f) J(<<, =) J(^, =)", "x 1.f <<= ^="),
        ("#define F(a, ...) g(a, ##__VA_ARGS__)|F(1) F(1,2)", "g(1) g(1,2)"),
        ("#define N -1|#define I(x) x|-N I(1)I(2) I(.)I(5)", "- -1 1 2 . 5"),
        ("#define X+1|X", "+1"),
        ("// a note \\|hidden|seen", "seen"),
        ("#def\\|ine A 1\\|2|A na\\|me", "12 name"),
        ("#if 0|it's \"odd é|#else|yes /* isn't it??! */|#endif", "yes"),
        ("#if 1ULL && 0x10u == 16 && !UNKNOWN && defined CL_VERSION_1_2|yes|#endif", "yes"),
        ("#if __OPENCL_VERSION__ >= CL_VERSION_3_0|new|#else|old|#endif", "old"),
        ('# 12 "other.cl"|#line 5|#pragma|#pragma unroll(2 * N)|#|x', "x"),
        ('#define P(x) _Pragma(#x)|P(unroll (2 * N)) P(clang diagnostic ignored "-W") x', "x"),
        ("#pragma OPENCL EXTENSION \\| all : disable;", "#pragma OPENCL EXTENSION all : disable;"),
        ("#pragma pack(push, 1)", "#pragma pack(push, 1)"),
    ],
)
def test_the_tokens_are_those_of_a_compiler(lines, expected):
    assert expanded(lines).text.split() == expected.split()


def test_continued_lines_and_comments_keep_their_numbers():
    result = expanded("a \\|b /* |*/ c // \\|hidden|d")
    assert [line.strip() for line in result.text.splitlines()] == list("abcd")
    assert [line for _, line in result.origins] == [1, 2, 3, 5]


def test_a_header_is_found_beside_its_includer_or_without_its_folder():
    headers = {"lib/a.h": '#include "b.h"\n#include "../src/c.h"', "lib/b.h": "b", "c.h": "c"}
    assert expanded('#include "lib/a.h"', **headers).origins == (("lib/b.h", 1), ("c.h", 1))


@pytest.mark.parametrize(
    "lines",
    [
        '#include "{}"',
        '#inc\\|lude "{}"',
        '#define HASH #|HASH include "{}"',
        '%:include "{}"',
        '??=include "{}"',
        '#define J(a, b) a##b|J(%, :) include "{}"',
        '#define J(a, b) a##b|J(?, ?)= include "{}"|#define Q ?|Q?=include "{}"',
        '#pragma OPENCL x\\|\\ |#include "{}"|#include "{}"',
        'int a = __has_include("{}");',
        '__asm__(".incbin \\"{}\\"");',
    ],
)
def test_no_spelling_of_an_include_reaches_a_compiler(lines, tmp_path):
    file = tmp_path / "private.h"
    file.write_text("int confidential;")
    with pytest.raises((InputError, DeviceError)) as refusal:
        expanded(lines.replace("{}", str(file)))
    assert "confidential" not in str(refusal.value)


def levels(first, step, count):
    return "\n".join([first, *(step.format(n + 1, n) for n in range(count)), f"A{count}"])


OVERSIZED = {
    "doubling": (levels("#define A0 " + "x" * 50, "#define A{0} A{1} A{1}", 40), "2,000,000 char"),
    "wide": ("#define D(x) " + "x " * 3000 + "\nD(D(D(1)))", "2,000,000 characters"),
    "long chain": (levels("#define A0", "#define A{0} A{1}", 1100), "1,000 levels"),
    "deep arguments": ("#define I(x) x\n" + "I(" * 9000 + ")" * 9000, "limit of"),
    "mutual headers": ('#include "a.h"', "32 levels"),
    "long sum": (f"kernel void k(int n) {{ n = n{' + n' * 1100}; }}", "1,000 levels"),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_oversized_input_is_refused_with_its_limit(name):
    source, limit = OVERSIZED[name]
    headers = {"a.h": '#include "b.h"', "b.h": '#include "a.h"'}
    with pytest.raises(InputError, match=limit):
        rewritten(Program(source, headers=headers))
