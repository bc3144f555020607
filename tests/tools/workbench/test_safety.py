"""What a user's own kernel may cost, and who may run one."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kernelscope
from kernelscope import DeviceError, InputError, ops
from kernelscope_engine.base.limits import MAX_SOURCE
from kernelscope_engine.device.pool import pool_for
from kernelscope_engine.scene.remarks import remarks_of_error
from tools.workbench import permission
from tools.workbench.running import own_program


def record(body, device, before="", **options):
    source = f"{before}\n__kernel void k(__global int *out) {{ {body} }}"
    return kernelscope.record(source, "k", 2, args={"out": [1, 2]}, device=device, **options)


@pytest.mark.exhaustive
def test_an_endless_loop_costs_that_run_while_lessons_go_on(best_device, monkeypatch):
    if best_device.kind != "CPU":
        pytest.skip("an endless kernel can freeze a GPU's display")
    x = np.random.default_rng().random((1, 2, 3, 5))
    assert ops.im2col(x, 2, device=best_device).ok
    assert record("", best_device).findings == []
    worker = pool_for(best_device.driver).call(os.getpid)
    monkeypatch.setenv("KERNELSCOPE_DEADLINE", "6")
    with ThreadPoolExecutor() as threads:
        endless = threads.submit(record, "for (volatile int i = 0; i < 1;) {}", best_device)
        while not endless.done():
            assert ops.im2col(x, 2, device=best_device).ok
    with pytest.raises(DeviceError, match=r"no answer in 6 s.*endless loop"):
        endless.result()
    assert pool_for(best_device.driver).call(os.getpid) == worker
    assert record("out[get_global_id(0)] = 9;", best_device).buffers["out"].tolist() == [9, 9]


def test_a_wild_private_pointer_costs_that_run(best_device):
    if best_device.kind != "CPU":
        pytest.skip("only a CPU's kernel can crash its worker")
    with pytest.raises(DeviceError, match="crashed"):
        record("*(volatile int *)(size_t)(8 * out[0]) = 1;", best_device)
    assert len(record("out[get_global_id(0)] = 9;", best_device).events) == 2


@pytest.mark.parametrize(
    "directive",
    [
        '#include "{}"',
        "#include <{}>",
        '#define FILE "{}"\n#include FILE',
        '#error stop\n#include "{}"',
        '#define HASH #\nHASH include "{}"',
        '%:include "{}"',
        '??=include "{}"',
        '#/**/inc\\\nlude "{}"',
        '#include_next "{}"',
        '#import "{}"',
        '__asm__(".include \\"{}\\"");',
    ],
)
def test_no_include_reaches_a_file_of_the_server(best_device, tmp_path, directive):
    private = tmp_path / "private.h"
    private.write_text("#error hidden_words\n")
    with pytest.raises((InputError, DeviceError)) as error:
        record("", best_device, directive.format(private))
    assert "hidden_words" not in f"{error.value} {getattr(error.value, 'log', '')}"


def test_a_branch_that_only_the_driver_takes_includes_nothing(best_device, tmp_path):
    private = tmp_path / "private.h"
    private.write_text("#error hidden_words\n")
    with pytest.raises(DeviceError, match="undeclared") as error:
        record("*out = missing;", best_device, f'#ifdef __clang__\n#include "{private}"\n#endif')
    assert "hidden_words" not in error.value.log


def test_our_own_headers_can_be_included(best_device):
    defines = {"T": "int", "M": "int"}
    body = "if (get_global_id(0)) vstore2((T2)(5), 0, out);"
    trace = record(body, best_device, '#include "portable.h"', defines=defines)
    assert trace.buffers["out"].tolist() == [5, 5]


def test_long_source_and_runaway_macros_are_refused_with_their_limits(best_device):
    with pytest.raises(InputError, match="past the limit of 1,000,000"):
        own_program({"k.cl": "", "big.h": " " * MAX_SOURCE}, "")
    doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40))
    with pytest.raises(InputError, match="expand to more than the limit"):
        record("M40", best_device, f"#define M0 {'x' * 500}\n{doubling}")


def test_each_compiler_error_gets_the_users_own_file_and_line(device):
    headers = {"my file.h": "\n\nstatic int f(void) { return one; }"}
    with pytest.raises(DeviceError) as error:
        record("\n*out = two;", device, '#include "my file.h"', headers=headers)
    remarks = remarks_of_error(error.value, ["kernel.cl", *headers])
    assert [(each.file, each.line) for each in remarks] == [("my file.h", 3), ("kernel.cl", 3)]
    assert remarks[1].text == "kernel.cl line 3: use of undeclared identifier 'two'"


@pytest.mark.parametrize(
    ("listening_on", "headers", "may"),
    [
        ("127.0.0.1", {"Host": "127.0.0.1:8501"}, True),
        ("localhost", {"host": "LOCALHOST:8501"}, True),
        ("::1", {"Host": "[::1]:8501"}, True),
        (None, {"Host": "localhost"}, False),
        ("0.0.0.0", {"Host": "localhost"}, False),
        ("192.0.2.7", {"Host": "192.0.2.7"}, False),
        ("127.0.0.1", {"Host": "class.example"}, False),
        ("127.0.0.1", {"Host": "127.0.0.1.example"}, False),
        (
            "127.0.0.1",
            {
                "Host": "[",
            },
            False,
        ),
        ("127.0.0.1", {}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "192.0.2.7"}, False),
    ],
)
def test_editing_needs_loopback_or_the_owners_word(monkeypatch, listening_on, headers, may):
    monkeypatch.delenv(permission.VARIABLE, raising=False)
    assert permission.may_edit(listening_on, headers) is may
    monkeypatch.setenv(permission.VARIABLE, "1")
    assert permission.may_edit(listening_on, headers)
