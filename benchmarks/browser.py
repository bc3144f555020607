"""How fast the lessons feel. From the project's root: python -m benchmarks.browser"""

import argparse
import statistics
import sys
import time
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page

from tests.pages.harness import (
    AT_REST,
    chromium,
    count_messages_sent,
    find_chromium,
    new_page,
    serving,
    settle,
)
from tools.course.catalog import NAMES

# With `step`, a lesson opens in Explore. The numbers are the targets, in milliseconds.
TARGETS = {f"{name}?step=1": 100 for name in NAMES}
TARGETS["im2col?step=1&height=12&width=12&channels=3"] = 200
EMPTY_SERVER = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("empty_page.py"))),
    *("--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"),
    *("--browser.gatherUsageStats=false", "--runner.postScriptGC=false"),
    "--server.fileWatcherType=none",
)
FIVE_THOUSAND_CELLS = "step=1&height=24&width=24&group_x=8&group_y=4"
PLAY_SECONDS = 4

# From the click to the frame after the new scene is drawn.
_TIME_A_CLICK = """button => new Promise(resolve => {
  const start = performance.now();
  const stop = () => resolve(performance.now() - start);
  const painted = () => requestAnimationFrame(() => setTimeout(stop));
  document.addEventListener("sceneshown", painted, { once: true });
  button.click();
})"""
_FRAME_TIMES = """seconds => new Promise(resolve => {
  const times = [];
  const note = time => times.push(time) && time - times[0] < 1000 * seconds
    ? requestAnimationFrame(note) : resolve(times);
  requestAnimationFrame(note);
})"""


def next_button(page: Page, click: int) -> Locator:
    """Of the first size in the sidebar, three up and three down. With none, the next stage."""
    sizes = page.locator(".stSidebar .stElementContainer:not(.st-key-seed) > .stNumberInput")
    if not sizes.count():
        return page.locator(".st-key-stage [aria-checked=false]").first
    buttons = sizes.first.locator("button[data-testid*=Step]:enabled")
    return buttons.last if click // 3 % 2 == 0 else buttons.first


def response_times(page: Page, clicks: int, *, is_hurried: bool) -> list[float]:
    """Unless it is hurried, a click waits for the text and figures below the player too."""
    times = []
    for click in range(clicks):
        if not is_hurried:
            page.wait_for_selector(AT_REST)
        time.sleep(0.1 if is_hurried else 0.2)
        times.append(next_button(page, click).evaluate(_TIME_A_CLICK))
    return times


def report_responses(
    browser: Browser, address: str, empty_address: str, links: list[str], clicks: int
) -> None:
    print(f"From a click to the new picture, in ms: medians of {clicks}, each beside the floor\n")
    print("| Page | Floor | Click | Over the floor | Of the target | Worst | Hurried |")
    print("|---|---|---|---|---|---|---|")
    empty, page = new_page(browser), new_page(browser)
    empty.goto(empty_address)
    empty.wait_for_selector(".stNumberInput")
    for link in links:
        floor = statistics.median(response_times(empty, clicks, is_hurried=False))
        page.goto(f"{address}/{link}")
        settle(page)
        response_times(page, 6, is_hurried=True)  # there and back, which builds any kernel
        times = response_times(page, clicks, is_hurried=False)
        hurried = statistics.median(response_times(page, clicks, is_hurried=True))
        settle(page)
        median = statistics.median(times)
        print(
            f"| `/{link}` | {floor:.0f} | {median:.0f} | {median / floor:.1f} | "
            f"{median / TARGETS[link]:.2f} | {max(times):.0f} | {hurried:.0f} |",
            flush=True,
        )
    empty.close()
    page.close()


def frame_rate(page: Page) -> tuple[float, float]:
    """Frames a second, and the longest frame in milliseconds."""
    times = page.evaluate(_FRAME_TIMES, PLAY_SECONDS)
    longest = max(later - earlier for earlier, later in pairwise(times))
    return 1000 * (len(times) - 1) / (times[-1] - times[0]), longest


def report_playback(browser: Browser, address: str) -> None:
    page = new_page(browser)
    sent = count_messages_sent(page)
    page.goto(f"{address}/im2col?{FIVE_THOUSAND_CELLS}")
    settle(page)
    cells = page.locator(".player").evaluate(
        "root => root.player.playback.scene.panels.filter(panel => panel.kind == 'grid')"
        ".reduce((sum, panel) => sum + panel.values.length, 0)"
    )
    idle, _ = frame_rate(page)
    print(f"Playback with {cells:,} cells on screen; paused, the browser gives {idle:.1f} frames/s")
    before = len(sent)
    for track, speed in [("Access", "1"), ("Access", "64"), ("Lock-step", "16"), ("Group", "1")]:
        page.get_by_role("button", name=track, exact=True).click()
        page.get_by_label("Speed").select_option(speed)
        page.get_by_role("button", name="To the start").click()
        page.get_by_role("button", name="Play", exact=True).click()
        rate, longest = frame_rate(page)
        print(
            f"  by {track.lower()} at {speed}×: {rate:.1f} frames/s ({rate / idle:.2f} of paused), "
            f"longest frame {longest:.0f} ms"
        )
    for step in range(1, 10):
        page.get_by_role("slider", name="Step").fill(str(step))
        page.mouse.move(330 + 60 * step, 250, steps=5)
    print(f"Messages to the server during play, scrub and hover: {len(sent) - before}")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.browser", description=__doc__)
    parser.add_argument("parts", nargs="*", help="lessons, or playback; every lesson unless given")
    parser.add_argument("--clicks", type=int, default=6)
    options = parser.parse_args()
    parts = options.parts or NAMES
    if options.clicks < 1 or not set(parts) <= {*NAMES, "playback"}:
        parser.error(f"it takes at least 1 click, and any of playback, {', '.join(NAMES)}")
    executable = find_chromium()
    if executable is None:
        print("Chromium was not found; install it or set KERNELSCOPE_CHROMIUM.", file=sys.stderr)
        return 2
    with serving() as address, chromium(executable) as browser:
        if links := [link for link in TARGETS if link.partition("?")[0] in parts]:
            with serving(command=EMPTY_SERVER) as empty_address:
                report_responses(browser, address, empty_address, links, options.clicks)
        if "playback" in parts:
            report_playback(browser, address)
    return 0


if __name__ == "__main__":
    sys.exit(main())
