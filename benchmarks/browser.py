"""How fast the im2col page feels. From the project's root: python -m benchmarks.browser"""

import statistics
import sys
import time
from itertools import pairwise

from playwright.sync_api import Browser, Page

from tests.pages.harness import (
    chromium,
    count_messages_sent,
    find_chromium,
    new_page,
    serving,
    settle,
)

RESPONSE_BUDGET_MS = 300
CLASSROOM_SIZES = {
    "1×1×4×4": "",
    "1×1×8×8": "height=8&width=8",
    "1×2×8×8": "height=8&width=8&channels=2",
    "1×3×12×12": "height=12&width=12&channels=3",
}
FIVE_THOUSAND_CELLS = "height=24&width=24&group_x=8&group_y=4"
CHANGES = 20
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


def response_times(browser: Browser, address: str, query: str, pause: float | None) -> str:
    """With no `pause`, each click waits until the figures below the player are drawn too."""
    page = new_page(browser)
    page.goto(f"{address}/im2col?{query}")
    settle(page)
    times, builds = [], 0
    for change in range(CHANGES):
        # Three up and three down, so that no shape follows itself.
        direction = "Up" if change // 3 % 2 == 0 else "Down"
        button = page.locator(f".st-key-width [data-testid=stNumberInputStep{direction}]")
        times.append(button.evaluate(_TIME_A_CLICK))
        builds += "compiled" in page.locator(".verdict").inner_text()
        if pause is None:
            settle(page)
        time.sleep(pause or 0.2)
    page.close()
    median = statistics.median(times)
    return (
        f"median {median:.0f} ms ({median / RESPONSE_BUDGET_MS:.2f} of the budget), "
        f"worst {max(times):.0f} ms, {builds} builds"
    )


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
    executable = find_chromium()
    if executable is None:
        print("Chromium was not found; install it or set KERNELSCOPE_CHROMIUM.", file=sys.stderr)
        return 2
    with serving() as address, chromium(executable) as browser:
        print(f"From a click on Width to the new picture, {CHANGES} times each")
        for size, query in CLASSROOM_SIZES.items():
            print(f"  {size}: {response_times(browser, address, query, None)}")
        hurried = response_times(browser, address, CLASSROOM_SIZES["1×2×8×8"], 0.1)
        print(f"  1×2×8×8, clicking 0.1 s after each picture: {hurried}")
        report_playback(browser, address)
    return 0


if __name__ == "__main__":
    sys.exit(main())
