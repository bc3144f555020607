"""A click shows the picture that was run ahead, before the server has answered."""

import pytest

from tests.pages.harness import settle
from tests.pages.test_links_in_pages import parameters, step_up

PICTURE = "({ player }) => [player.stop?.id, player.playback.finalValues.join()]"
# While `held` is a list, the server's messages wait in it.
HOLDING = """
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", (event) => {
      if (!window.held) return;
      event.stopImmediatePropagation();
      held.push(() => this.dispatchEvent(new MessageEvent("message", { data: event.data })));
    });
  }
};"""
LET_GO = "() => { const waiting = held; held = null; waiting.forEach((each) => each()); }"


@pytest.fixture
def ready(visit, address):
    """A user whose browser has every neighbour, and hears no more from the server."""

    def open_link(link):
        user = visit(f"{address}/{link}", calm=True)
        user.page.add_init_script(HOLDING)
        with user.page.expect_response(lambda each: "/ahead/" in each.url and each.status == 204):
            user.page.reload()
        settle(user.page)
        user.page.evaluate("window.held = []")
        return user

    return open_link


def stepper(page, way):
    return page.locator(".st-key-width").get_by_test_id(f"stNumberInputStep{way}")


@pytest.mark.parametrize(
    ("link", "act", "changed"),
    [
        ("im2col?step=7", lambda page: stepper(page, "Up").click(), "width"),
        ("im2col?stop=problem", lambda page: page.press(".st-key-width input", "ArrowUp"), "width"),
        ("gemm?step=7", lambda page: page.get_by_role("radio", name="transpose").click(), "stage"),
    ],
)
def test_it_is_the_server_s_picture_and_one_back_undoes_it(ready, link, act, changed):
    user = ready(link)
    page, before, address = user.page, user.player.evaluate(PICTURE), user.page.url
    act(page)
    page.wait_for_selector("body[aria-busy]", state="attached")
    early = user.player.evaluate(PICTURE)
    assert early != before
    page.evaluate(LET_GO)
    settle(page)
    assert changed in parameters(page.url)
    assert user.player.evaluate(PICTURE) == early

    with user.new_picture():
        page.go_back()
    assert (page.url, user.player.evaluate(PICTURE)) == (address, before)
    page.go_forward()
    page.reload()
    settle(page)
    assert user.player.evaluate(PICTURE) == early


def test_a_click_that_is_taken_back_at_once_ends_on_the_first_picture(ready):
    user = ready("im2col?step=7")
    before = user.player.evaluate(PICTURE)
    # The server hears only of the second click.
    stepper(user.page, "Up").evaluate("""async (up) => {
      const early = new Promise((shown) => addEventListener("sceneshown", shown));
      const { send } = WebSocket.prototype;
      await new Promise((dropped) => ((WebSocket.prototype.send = dropped), up.click()));
      WebSocket.prototype.send = send;
      await early;
    }""")
    with user.whole_run():
        stepper(user.page, "Down").click()
        user.page.evaluate(LET_GO)
    assert user.player.evaluate(PICTURE) == before
    assert "width" not in parameters(user.page.url)


def test_a_click_before_the_last_one_s_answer_does_not_bring_the_preset_back(ready):
    user = ready("concat?step=1")
    for key in ("size_0", "inputs"):
        with user._one_more(user.ended, "no run ended"):
            step_up(user, key)
    user.page.evaluate(LET_GO)
    user.page.locator(".st-key-size_3 input:enabled").wait_for()
    settle(user.page)
    assert {"size_0": "6", "inputs": "4"}.items() <= parameters(user.page.url).items()
