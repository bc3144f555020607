"""A lost worker is blamed on what it was doing."""

import signal

import numpy as np
import pytest

import kernelscope
from kernelscope import DeviceError
from kernelscope_engine.device.drivers import Driver
from kernelscope_engine.device.launch import Buffer, Job, Launch, Program
from kernelscope_engine.device.losses import after_crash, after_deadline
from kernelscope_engine.device.pool import Worker, pool_for
from kernelscope_engine.device.stages import Stage
from kernelscope_engine.run.running import run_job
from tests.engine.device.stalling import crash_the_parser, stall_in

ACCESS_VIOLATION = 0xC0000005


def failure_of(body, device):
    """Of the plain kernel, since the recorder would drop a pragma and guard a pointer."""
    program = Program(f"__kernel void k(__global int *a) {{\n{body}\n}}")
    launch = Launch(program, "k", (1,), (1,), {"a": Buffer("a")})
    job = Job({"a": np.ones(1, np.int32)}, [launch], "a")
    if device.kind != "CPU":
        pytest.skip("only a CPU's driver is known to crash on these")
    with pytest.raises(DeviceError, match="crashed") as error:
        run_job(device, job, lambda: None, False, None)
    return str(error.value)


def test_a_crash_of_the_compiler_is_the_compiler_s(device):
    assert "the compiler's fault" in failure_of("#pragma clang __debug crash", device)


def test_a_crash_of_the_kernel_is_the_kernel_s(device):
    said = failure_of("*(volatile int *)(size_t)(8 * a[0]) = 1;", device)
    # PoCL compiles at the launch, which this kernel may not outlast.
    assert "stray pointer" in said or (device.platform == "PoCL" and "or the kernel's" in said)


def test_a_crash_of_the_parser_is_the_parser_s(best_device):
    pool_for(best_device.driver, foreign_source=True).call(crash_the_parser)
    source = "__kernel void never_parsed_before() {}"
    with pytest.raises(DeviceError, match="the parser's fault"):
        kernelscope.record(source, "never_parsed_before", 1, args={}, device=best_device)


@pytest.mark.parametrize("stage", Stage)
@pytest.mark.parametrize("code", [-signal.SIGSEGV, ACCESS_VIOLATION])
def test_only_a_running_kernel_is_suspected_of_a_stray_pointer(code, stage):
    assert ("stray pointer" in after_crash(code, stage)) == (stage is Stage.RUNNING)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (ACCESS_VIOLATION, ["(Access violation)"]),
        (0xC00000FD, ["(Stack overflow)", "large private array"]),
        (0xC0000094, ["(Integer division by zero)", "look for a division"]),
        (-signal.SIGFPE, ["look for a division"]),
        (0xC0000017, ["memory may have run out"]),
        (0xC0000420, ["(status 0xC0000420)", "run again"]),
        (3, ["(exit code 3)", "run again"]),
    ],
)
def test_a_crash_is_named_on_every_system(code, words):
    said = after_crash(code, Stage.RUNNING)
    assert [each for each in words if each not in said] == []


@pytest.mark.parametrize("stage", [Stage.BUILDING, Stage.RUNNING])
def test_only_a_running_kernel_is_suspected_of_an_endless_loop(stage, tmp_path):
    worker = Worker(Driver(None))
    (tmp_path / "go").touch()
    worker.call(stall_in, stage, tmp_path)  # its imports are not to use up the deadline
    (tmp_path / "go").unlink()
    with pytest.raises(DeviceError, match=stage.value) as error:
        worker.call(stall_in, stage, tmp_path, deadline=0.5)
    assert ("endless loop" in str(error.value)) == (stage is Stage.RUNNING)
    assert f"in {0.5 if stage is Stage.RUNNING else 1.5} s" in str(error.value)


@pytest.mark.parametrize(("running", "blamed"), [(0.5, Stage.PARSING), (4, Stage.RUNNING)])
def test_a_kernel_that_a_slow_parse_left_no_time_is_not_blamed(running, blamed):
    spent = {Stage.PARSING: 10 - running, Stage.RUNNING: running}
    assert blamed.value in after_deadline(10, Stage.RUNNING, spent)
