"""Running a control's neighbouring values before they are asked for."""

from dataclasses import replace

import pytest

from lessons._kit.own_data import TYPED
from lessons._kit.showing import Stages
from lessons.im2col import lesson
from lessons.speed import lesson as speed
from pages.shared import ahead, performing
from pages.shared.ahead import Ahead, key_of, neighbours
from pages.shared.results import Payload

USUAL = lesson.defaults
WIDER, WIDEST = (replace(USUAL, width=USUAL.width + more) for more in (1, 2))


@pytest.fixture
def plan(best_device, monkeypatch):
    """`plan(runner, now)` gives the settings that were run for a page that came from the usual."""
    showing, ran = lesson.perform(WIDER, best_device), []
    monkeypatch.setattr(ahead, "_PAUSES", (0, 0))
    monkeypatch.setattr(lesson, "perform", lambda settings, _: ran.append(settings) or showing)

    def carry_out(runner, now):
        ran.clear()
        if thread := runner.plan(lesson, now, USUAL, showing, lambda _: Payload("id", b"data")):
            thread.join()
        return ran

    carry_out.bytes_each = ahead.bytes_held(showing)
    return carry_out


def test_the_control_in_hand_goes_first_and_onwards_and_limits_hold():
    in_hand, others = neighbours(lesson, WIDER, USUAL)
    assert in_hand == [WIDEST, USUAL]
    assert neighbours(lesson, WIDER, WIDEST)[0] == [USUAL, WIDEST]
    assert [each.channels for each in others if each.channels != 1] == [2]
    assert {each.dtype for each in others} == {USUAL.dtype}


def test_the_stages_on_either_side_are_named_as_the_address_names_them():
    stages = Stages(["naive", "midgard", "local"], "midgard", "local", "Rung", "")
    now = replace(speed.defaults, stage="midgard")
    in_hand, _ = neighbours(speed, now, speed.defaults, stages)
    assert [each.stage for each in in_hand] == ["", "naive"]


def test_only_the_last_page_s_neighbours_are_kept_and_none_runs_twice(plan, best_device):
    runner = Ahead()
    assert plan(runner, WIDER)[:2] == [WIDEST, USUAL]
    assert runner.ready(key_of(lesson, WIDEST, best_device))
    assert not runner.ready(key_of(lesson, WIDEST, "another device"))
    assert WIDER not in plan(runner, WIDEST)
    assert not runner.ready(key_of(lesson, USUAL, best_device))


def test_offers_go_to_the_page_that_they_were_made_for_and_come_to_an_end(plan):
    runner = Ahead()
    made = len(plan(runner, WIDER))
    assert runner.offer("id", 0) == (f"width={WIDEST.width}", b"data")
    assert runner.offer("id", made - 1)
    assert runner.offer("id", made) is runner.offer("another page's", 0) is None


def test_a_class_keeps_the_latest_runs_that_fit(monkeypatch):
    monkeypatch.setattr(performing, "_kept", {})
    third = ahead.MOST_BYTES // 3
    for name, size in [*((name, third) for name in "abcd"), ("huge", 2 * third)]:
        performing._keep(name, size)
    assert list(performing._kept) == [*"bcd"]


def test_nothing_runs_beside_a_user_s_run_or_on_a_user_s_data(plan):
    runner = Ahead()
    with runner.giving_way():
        assert plan(runner, WIDER) == []
    assert plan(runner, replace(WIDER, data=TYPED)) == []
    assert plan(runner, WIDER)


def test_memory_is_bounded(plan, monkeypatch):
    monkeypatch.setattr(ahead, "_MOST_OF_ONE", plan.bytes_each)
    monkeypatch.setattr(ahead, "MOST_BYTES", 4 * plan.bytes_each)
    assert len(plan(Ahead(), WIDER)) == 3
    monkeypatch.setattr(ahead, "_MOST_OF_ONE", plan.bytes_each - 1)
    assert plan(Ahead(), WIDER) == []
