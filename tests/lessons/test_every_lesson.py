"""What holds for all lessons."""

import json
import pickle
import re
from dataclasses import fields, replace

import pytest

from kernelscope_engine.base.paths import ROOT
from kernelscope_engine.figures.drawing import as_png
from kernelscope_engine.figures.still import Still
from kernelscope_engine.scene.encode import encode
from kernelscope_engine.scene.palette import THEMES
from lessons._course.catalog import LESSONS, NAMES, lesson_named
from lessons._course.glossary import terms_for
from lessons._kit.blocks import Block, Heading, Picture, Prose, Question
from lessons._kit.controls import Choice, Number, every_control, in_a_page_s_words
from tools import rehearsal

BY_NAME = {name: lesson_named(name) for name in NAMES}
PRESETS = [(name, preset) for name, lesson in BY_NAME.items() for preset in lesson.presets]
LONGEST_CAPTION = 135  # what one line of the player holds on a projector


@pytest.mark.parametrize("name", NAMES)
def test_every_setting_has_one_control_and_is_in_the_manual(name):
    lesson = BY_NAME[name]
    keys = {field.name for field in fields(lesson.defaults)} - {"own"}
    assert sorted(control.key for control in every_control(lesson.sections)) == sorted(
        keys - {"stage"}
    )
    manual = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    row = next(line for line in manual.splitlines() if line.startswith(f"| `/{name}` |"))
    assert keys <= set(re.findall(r"`(\w+)`", row))
    assert lesson.name in [page.label for page in LESSONS]


@pytest.mark.parametrize(("name", "preset"), PRESETS)
def test_a_preset_can_be_set_runs_and_encodes(best_device, name, preset):
    lesson = BY_NAME[name]
    settings = lesson.presets[preset]
    for control in every_control(lesson.sections):
        value = getattr(settings, control.key)
        assert type(value) is type(getattr(lesson.defaults, control.key))
        assert not isinstance(control, Number) or control.low <= value <= control.high
        assert not isinstance(control, Choice) or value in control.options
    showing = lesson.perform(settings, best_device)
    scene = showing.scene
    assert showing.run.ok
    assert [trace.findings for trace in showing.run.traces if trace.findings] == []
    assert 1 <= scene.opening <= len(scene.tracks[0].steps)
    assert json.loads(json.dumps(encode(scene), allow_nan=False))["version"] == 1
    lines = [f"{step.who} {step.caption}" for track in scene.tracks for step in track.steps]
    assert len(max(lines, key=len)) <= LONGEST_CAPTION, max(lines, key=len)


@pytest.mark.parametrize("name", NAMES)
def test_matplotlib_draws_the_lesson_with_and_without_a_device(best_device, name):
    lesson, theme = BY_NAME[name], THEMES["light"]
    scene = lesson.perform(lesson.defaults, best_device).scene
    before, opening = (
        as_png(lambda n=n: Still(scene, scene.tracks[0], n, theme).sheet().figure(), dpi=40)
        for n in (0, scene.opening)
    )
    assert before != opening
    for settings in lesson.presets.values():
        assert lesson.numpy_alone(settings, theme).axes[0].images


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_a_story_has_its_terms_figures_and_questions(best_device, name):
    lesson = BY_NAME[name]
    blocks = list(lesson.story(lesson.perform(lesson.defaults, best_device)))
    assert all(isinstance(block, Block) for block in blocks)
    assert blocks[: len(terms_for(name))] == terms_for(name)
    # A class is sent these four before it scrolls.
    assert all(map(isinstance, blocks, [Heading, Prose, Heading, Prose]))
    assert isinstance(blocks[-1], Question)
    pictures = [block for block in blocks if isinstance(block, Picture)]
    assert pictures
    for picture in pictures:
        assert pickle.loads(pickle.dumps(picture.make))(THEMES["dark"]).axes


@pytest.mark.parametrize("name", [n for n in NAMES if hasattr(BY_NAME[n].defaults, "stage")])
def test_an_unknown_stage_gives_the_usual_one(best_device, name):
    lesson = BY_NAME[name]
    stages = lesson.perform(replace(lesson.defaults, stage="<b>"), best_device).stages
    assert stages.shown == stages.usual


def test_a_rehearsal_tries_the_choices_that_count_together():
    tried = {(s.dtype, s.variant, s.accumulate) for s in rehearsal.variations(BY_NAME["gemm"])}
    assert {("f32", "bifrost", "f16"), ("f16", "midgard", "f32"), ("qs8", "midgard", "f16")} < tried
    assert ("qs8", "bifrost", "f16") not in tried


@pytest.mark.exhaustive
def test_after_a_rehearsal_a_choice_builds_nothing(best_device, monkeypatch):
    monkeypatch.setattr(rehearsal, "NAMES", ["concat"])
    lesson, steps = BY_NAME["concat"], []
    rehearsal.rehearse(best_device, lambda done, total, name: steps.append(done / total))
    assert steps[-1] == 1
    settings = replace(lesson.defaults, dtype="f16", activation="leaky_relu", size_1=77)
    launches = lesson.perform(settings, best_device).run.launches
    if best_device.platform == "Intel OpenCL":  # the others keep their own caches, unseen
        assert not any(launch.built for launch in launches)


def test_an_error_names_the_controls_and_leaves_typed_text_alone():
    message = "use a smaller local_size or a larger local_bytes, not 'first_group'"
    assert in_a_page_s_words(message, BY_NAME["conv3x3"].sections) == (
        "use a smaller work-group or a larger “Local memory”, not 'first_group'"
    )
