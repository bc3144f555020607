"""Settings as URL parameters, and back."""

import random
from dataclasses import replace

import pytest

from benchmarks.student import any_control
from lessons._kit.address import from_parameters, stage_complaint, to_parameters
from tools.course.catalog import NAMES, lesson_named


@pytest.mark.parametrize("name", NAMES)
def test_a_link_gives_back_the_settings(name):
    lesson, dice = lesson_named(name), random.Random(name)
    assert to_parameters(lesson, lesson.defaults) == {}
    for settings in lesson.presets.values():
        for _ in range(20):
            assert from_parameters(lesson, to_parameters(lesson, settings)) == (settings, {})
            key, value = any_control(lesson, settings, dice)
            settings = replace(settings, **{key: value})


def test_values_are_written_as_the_controls_write_them():
    lesson = lesson_named("binarization")
    settings = replace(lesson.defaults, threshold=2.0, portable=True, sub_group=8, stage="mixed up")
    written = {"threshold": "2", "portable": "true", "sub_group": "8", "stage": "mixed up"}
    assert to_parameters(lesson, settings) == written
    read, _ = from_parameters(lesson, written | {"portable": "TRUE", "width": "5.0"})
    assert repr(read) == repr(replace(settings, width=5))


@pytest.mark.parametrize(
    ("key", "text", "allowed"),
    [
        *(("width", text, "a whole number from 1 to 48") for text in ("0", "49", "2.5", "x", "")),
        *(("threshold", text, "a number from -4 to 4") for text in ("nan", "inf", "1e9", "0,5")),
        ("sub_group", "3", "2, 4, 8, 16 or 32"),
        ("portable", "1", "true or false"),
    ],
)
def test_a_bad_value_is_named_and_the_others_are_kept(key, text, allowed):
    lesson = lesson_named("binarization")
    settings, complaints = from_parameters(lesson, {key: text, "height": "7"})
    assert settings == replace(lesson.defaults, height=7)
    assert complaints == {key: f"{key} must be {allowed}, not “{text}”."}


def test_long_text_unknown_names_and_unknown_stages():
    lesson = lesson_named("convolution")
    parameters = {"weights": "1" * 601, "hieght": "3", "step": "9"}
    settings, complaints = from_parameters(lesson, parameters, others=["step"])
    assert settings == lesson.defaults
    assert complaints == {
        "weights": f"weights must be at most 600 characters, not “{'1' * 40}…”.",
        "hieght": "Convolution has no setting “hieght”.",
    }
    assert stage_complaint("c", ["a", "b"]) == "stage must be a or b, not “c”."
    assert stage_complaint("a", ["a"]) == stage_complaint("", ["a"]) == ""
