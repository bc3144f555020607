"""The player alone, with no Streamlit, on a scene that has every kind of panel."""

import json

import numpy as np
import pytest

from kernelscope_engine.player.bundle import player_script, player_style
from kernelscope_engine.scene.encode import encode
from kernelscope_engine.scene.playback import state_after
from tests.engine.scene.every_panel import MARKUP, every_panel

MOUNT = """async ([script, json]) => {
  const data = new TextEncoder().encode(json);
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  (await import(url)).default({ parentElement: document.body, data });
}"""


@pytest.fixture
def show(harness, browser):
    from tests.pages.visitor import Visitor

    page = harness.new_page(browser)

    def mount(scene):
        page.route(
            "http://127.0.0.1/",
            lambda route: route.fulfill(body="<!doctype html>", content_type="text/html"),
        )
        page.goto("http://127.0.0.1/")
        page.add_style_tag(content=player_style())
        data = {"id": "1", "scene": scene, "reserve": 20, "tallest": 700}
        page.evaluate(MOUNT, [player_script(), json.dumps(data)])
        return Visitor(page, [])

    yield mount
    page.close()


def test_both_renderers_replay_to_the_same_cells_and_text_stays_text(show):
    scene = every_panel()
    user = show(encode(scene))
    pictures = []
    for done in (2, 0, 1):
        user.scrub(done)
        state = state_after(scene, scene.tracks[0], done)
        assert np.array_equal(user.ask("[...p.playback.values]"), state.values, equal_nan=True)
        assert user.ask("[...p.playback.roles]") == state.roles.tolist()
        pictures.append(user.pixels()[0])
    assert len(set(pictures)) == 3
    assert MARKUP in user.text(".caption")
    assert MARKUP in user.text(".code")
    assert user.hover(4)[0].endswith("1099511627777 at 12")
    assert user.player.locator("img").count() == 0


def test_another_version_is_refused_by_name(show):
    with pytest.raises(Exception, match="reads scene version 1, not 2"):
        show(encode(every_panel()) | {"version": 2})
