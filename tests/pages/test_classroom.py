"""A class on one computer. The server listens on loopback alone, and is told that it is in one."""

import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from kernelscope_engine.scene.encode import encode
from lessons.im2col import lesson as im2col
from tests.engine.device.stalling import stalled_process
from tools import classroom

pytestmark = pytest.mark.exhaustive

# A seed from 100 on is a job that never ends. The network is made up, and nothing connects to it.
SERVER = """
import sys, cli
from tools import classroom
from kernelscope_engine.device.pool import pool_for
from lessons.im2col import lesson
from tests.engine.device.stalling import stall

folder, usual = sys.argv[1], lesson.perform

def perform(settings, device):
    if settings.seed >= 100:
        pool_for(device.driver).call(stall, folder, f"seed{settings.seed}", deadline=300)
    return usual(settings, device)

lesson.perform = perform
classroom.likeliest_first = lambda interfaces: ["192.168.1.20"]
cli.main(sys.argv[2:])
"""


@pytest.fixture
def class_address(harness, serve, best_device, tmp_path):
    command = [sys.executable, "-c", SERVER, str(tmp_path), "--no-browser", "--port={port}"]
    return serve({"PYTHONPATH": str(harness.ROOT), classroom.VARIABLE: "1"}, command)


def run(coroutine):
    """In a thread, since Playwright may have an event loop in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def test_the_address_fills_the_screen_and_the_text_comes_with_scrolling(class_address, visit):
    user = visit(f"{class_address}/conv3x3?byte_offset=3")
    page = user.page
    page.get_by_role("button", name="Show the class how to join").click()
    assert f"http://192.168.1.20:{class_address.rpartition(':')[2]}" in (
        page.locator("#invitation").inner_text()
    )
    assert page.locator("#invitation img").bounding_box()["height"] > 500
    page.keyboard.press("Escape")

    assert "What to notice" in user.prose
    assert "The check" not in user.prose
    page.get_by_role("heading", name="What to notice").evaluate("each => each.scrollIntoView()")
    page.get_by_role("img", name="where they differ").wait_for()
    assert "takes bytes 3–18" in page.locator(".player .caption").nth(1).inner_text()

    scroller = page.get_by_test_id("stMain")
    scroller.evaluate("main => main.scrollTop = 1800")
    with user.new_picture():
        page.locator(".st-key-width").get_by_test_id("stNumberInputStepUp").click()
    page.get_by_text("A row of 20 is").first.wait_for()
    assert "The check" in user.prose
    assert abs(scroller.evaluate("main => main.scrollTop") - 1800) < 60

    with user.message():
        scroller.evaluate("main => main.scrollTop = 0")
    page.locator(".st-key-width").get_by_test_id("stNumberInputStepUp").click()
    page.get_by_text("Loading the rest").wait_for()
    assert "byte_offset=3" in page.url


def test_an_endless_job_and_a_killed_worker_trouble_one_user(class_address, best_device, tmp_path):
    from benchmarks.tab import digest, open_tab

    async def check_own_scene(tab, seed):
        await tab.change("seed", seed)
        await tab.finished()
        settings = replace(im2col.defaults, data="random", seed=seed)
        assert tab.errors == []
        assert tab.scene == digest(encode(im2col.perform(settings, best_device).scene))

    async def hold_class():
        async with AsyncExitStack() as tabs:
            greedy, other = [
                await tabs.enter_async_context(open_tab(class_address, "im2col")) for _ in range(2)
            ]
            for tab in (greedy, other):
                await tab.load({"data": "random"})
                await tab.finished()
            await greedy.change("seed", 101)
            first = await asyncio.to_thread(stalled_process, tmp_path, "seed101")
            for seed in (102, 103):
                await greedy.change("seed", seed)
                await check_own_scene(other, seed - 100)
            assert not greedy.is_finished

            os.kill(first, signal.SIGTERM)
            os.kill(await asyncio.to_thread(stalled_process, tmp_path, "seed103"), signal.SIGTERM)
            await greedy.finished()
            assert ["worker crashed" in error for error in greedy.errors] == [True]
            assert list(tmp_path.glob("seed102-*")) == []
            await check_own_scene(other, 4)
            await check_own_scene(greedy, 5)

    run(hold_class())


def test_a_class_shares_the_device_check_until_one_runs_it_again(class_address, visit):
    def report(page):
        with page.expect_download() as download:
            page.get_by_role("button", name="Download JSON").click()
        return download.value.path().read_text()

    one, other = (visit(f"{class_address}/device?case=transpose-f32").page for _ in range(2))
    first = report(one)
    assert '"pass"' in first
    assert report(other) == first
    other.get_by_role("button", name="Run again").click()
    for _ in range(100):
        if report(other) != first:  # in its time
            break
    assert report(other) != first


def test_the_benchmark_checks_every_answer(harness, best_device, capsys):
    from benchmarks import classroom as benchmark
    from benchmarks.student import Response

    with ThreadPoolExecutor(1) as thread:
        thread.submit(
            benchmark.main, ["--users=3", "--seconds=10", "--reading=1", "--cold"]
        ).result()
    assert "no error: met, own data: met" in capsys.readouterr().out
    mine, theirs = (replace(im2col.defaults, data="random", seed=seed) for seed in (1, 2))
    scene = benchmark.digest(encode(im2col.perform(theirs, best_device).scene))
    assert benchmark.is_own(Response("im2col", theirs, 0, scene, []))
    assert not benchmark.is_own(Response("im2col", mine, 0, scene, []))
    assert not benchmark.is_own(Response("im2col", mine, 0, None, []))
