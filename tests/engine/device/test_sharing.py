"""Many users on one computer: nobody's trouble is anybody else's."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from kernelscope import DeviceError
from kernelscope_engine.base.sharing import WAITING, OneAtATime
from kernelscope_engine.device.drivers import Driver
from kernelscope_engine.device.pool import Pool
from kernelscope_engine.figures import studio
from kernelscope_engine.figures.drawing import as_png
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.scene.palette import THEMES
from tests.engine.device.stalling import stall, stalled_process
from tools import classroom

PATIENCE = 60


class Left(Exception):
    pass


def leave(share, text):
    raise Left(text)


def stay(share, text):
    pass


@pytest.fixture
def threads():
    with ThreadPoolExecutor(4) as executor:
        yield executor


def test_a_long_call_holds_up_no_other_and_a_killed_worker_costs_one(threads, tmp_path):
    pool = Pool(Driver(None))
    try:
        doomed = threads.submit(pool.call, stall, tmp_path, "doomed")
        process = stalled_process(tmp_path, "doomed")
        assert pool.call(abs, -3) == 3
        assert not doomed.done()

        running = threads.submit(pool.call, stall, tmp_path, "running")
        stalled_process(tmp_path, "running")
        waiting = threads.submit(pool.call, abs, -4)
        os.kill(process, signal.SIGTERM)
        assert isinstance(doomed.exception(PATIENCE), DeviceError)
        assert waiting.result(PATIENCE) == 4
    finally:
        (tmp_path / "go").touch()
    assert running.result(PATIENCE) == "running"
    pool.stop_idle()


def test_those_who_ask_for_the_same_share_one_run_and_others_wait(threads):
    queue, go, started = OneAtATime(most_kept=1), threading.Event(), []

    def work(name, report):
        started.append(name)
        report(0.5, "halfway")
        go.wait(PATIENCE)
        return name

    def join(key, awaited):
        seen = threading.Event()
        future = threads.submit(
            queue.result, key, partial(work, key), lambda _, text: text == awaited and seen.set()
        )
        assert seen.wait(PATIENCE)
        return future

    users = [join("a", "halfway"), join("a", "halfway"), join("b", WAITING)]
    with pytest.raises(Left, match="halfway"):
        queue.result("a", partial(work, "a"), leave)
    with pytest.raises(Left, match="Waiting"):
        queue.result("never", partial(work, "never"), leave)
    assert started == ["a"]
    go.set()
    assert [user.result(PATIENCE) for user in users] == ["a", "a", "b"]
    assert (queue.kept("a"), queue.kept("b")) == (None, "b")
    assert queue.result("a", partial(work, "a"), stay) == "a"
    assert started == ["a", "b", "a"]


def test_work_that_all_have_left_ends_and_an_error_is_not_kept():
    queue = OneAtATime(most_kept=1)

    def endless(report):
        while not threading.Event().wait(0.01):
            report(0, "")

    with pytest.raises(Left):
        queue.result("a", endless, leave)
    with pytest.raises(ZeroDivisionError):
        queue.result("a", lambda report: 1 / 0, stay)
    assert queue.result("a", lambda report: 5, stay) == 5


def test_a_figure_is_the_same_from_the_worker_and_when_the_worker_fails(monkeypatch):
    theme, matrix = THEMES["dark"], np.random.default_rng(0).random((3, 5))
    one, other = (partial(side_by_side, {"A": each}) for each in (matrix, matrix[::-1]))
    assert studio.png_of(one, theme, stay) == as_png(lambda: one(theme))

    def crash(*args):
        raise DeviceError("crashed")

    monkeypatch.setattr(studio._pool, "call", crash)
    assert studio.png_of(other, theme, stay) == as_png(lambda: other(theme))


def test_the_address_of_the_real_network_comes_first():
    interfaces = [
        ("lo", "127.0.0.1"),
        ("docker0", "172.17.0.1"),
        ("vEthernet (WSL)", "172.20.0.1"),
        ("Ethernet", "169.254.3.4"),
        ("utun3", "100.64.0.9"),
        ("Wi-Fi", "192.168.1.20"),
    ]
    assert classroom.likeliest_first(interfaces)[:2] == ["192.168.1.20", "169.254.3.4"]
    assert classroom.likeliest_first(interfaces[:1]) == []


def test_the_terminal_shows_the_address_and_its_code_or_says_there_is_none(monkeypatch):
    texts = []
    for found in (["192.168.1.20", "10.0.0.7"], ["192.168.1.21", "10.0.0.7"], []):
        monkeypatch.setattr(classroom, "likeliest_first", lambda _, found=found: found)
        texts.append(classroom.announcement(8502))
    (code, words), (other_code, _) = (text.split("Students open: ") for text in texts[:2])
    assert words.startswith("http://192.168.1.20:8502\n")
    assert "http://10.0.0.7:8502" in words
    assert code != other_code
    assert texts[2].startswith(classroom.NO_NETWORK)
