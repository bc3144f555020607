"""The concat, conv3x3 and binarization lessons are true to the device's runs."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelscope import InputError
from kernelscope_engine.scene.model import Outline, Role
from kernelscope_engine.scene.playback import state_after
from lessons.binarization import settings as binarization
from lessons.binarization.lesson import LESSON as BINARIZATION
from lessons.concat import prose as concat_prose
from lessons.concat import settings as concat
from lessons.concat.experiment import SURVEYED_SIZES, block_shares
from lessons.concat.lesson import LESSON as CONCAT
from lessons.conv3x3 import prose as conv_prose
from lessons.conv3x3 import settings as conv
from lessons.conv3x3.experiment import loads_per_output
from lessons.conv3x3.explorer import explore
from lessons.conv3x3.lesson import LESSON as CONV
from tests.lessons.truth import (
    at_the_end,
    captions,
    check_journeys,
    check_rebuilds,
    panel,
    places_in,
    run_python,
    sources_of,
)

ANY = {"portable": st.booleans(), "seed": st.integers(0, 99), "data": st.just("random")}


@given(
    st.builds(
        concat.Settings, inputs=st.integers(2, 4), size_0=st.integers(1, 40),
        batch=st.integers(1, 2),
        size_1=st.integers(120, 300), dtype=st.sampled_from(["f32", "f16"]), **ANY,
    )
)  # fmt: skip
def test_concat_s_scene_rebuilds_the_output(best_device, s):
    showing = CONCAT.perform(s, best_device)
    scene, output = showing.scene, panel(showing.scene, "Output")
    check_rebuilds(scene, "Output", showing.run.output)
    check_journeys(scene)
    tagged = [
        (each.first + np.arange(s.batch * size)).reshape(s.batch, size)
        for each, size in zip(scene.panels, s.sizes, strict=False)
    ]
    links = scene.links[np.argsort(scene.links[:, 1])]
    assert np.array_equal(links[:, 0], np.hstack(tagged).ravel())
    assert np.array_equal(links[:, 1], output.first + np.arange(showing.run.output.size))
    blocks = at_the_end(scene, "Output")[1][0] == Role.BLOCK
    is_aligned = np.array_equal(blocks.any(axis=1), blocks.all(axis=1))
    assert is_aligned or 128 < s.size_1 < 144
    assert is_aligned != ("Too short to align" in concat_prose.what_to_notice(showing.experiment))
    assert run_python(CONCAT.call(showing.experiment).program()).notes == showing.run.notes


@pytest.mark.parametrize(("first", "head"), [(5, 11), (6, 10), (16, 0)])
def test_one_more_element_moves_the_next_input_s_alignment(best_device, first, head):
    showing = CONCAT.perform(concat.Settings(size_0=first), best_device)
    roles = panel(showing.scene, "Input 1").roles.ravel()[:150].tolist()
    assert roles == [Role.HEAD] * head + [Role.BLOCK] * 128 + [Role.TAIL] * (22 - head)
    block, tail = showing.experiment.groups[1:3]
    assert (block.a, block.busy_lanes, tail.busy_lanes) == (head, 16, -((head - 22) // 8))


def test_in_lock_step_a_block_is_strided_and_a_tail_is_not(best_device):
    showing = CONCAT.perform(concat.Settings(size_0=16, size_1=256, portable=True), best_device)
    said = captions(showing.scene)
    assert "block: loads src[16–31] on 16 lanes, touching 1 segment." in said
    assert "tail: loads src[129, 137, 145, …] on 16 lanes, touching 8 segments." in said
    registers, _ = at_the_end(showing.scene, "Registers")
    assert registers[1, 1:4, 3].tolist() == [3, 19, 35]
    assert registers[2, 1:4, 3].tolist() == [52, 53, 54]
    assert "| 1 | 0 | 1 | tail 128 | 0 | 128 | 16 | 8 | 8 |" in concat_prose.the_groups(
        showing.experiment
    )


def test_the_share_on_the_block_path_is_measured(best_device):
    shares = dict(zip(SURVEYED_SIZES, block_shares(5, "f32", False, best_device), strict=True))
    assert [shares[size] for size in (128, 144, 256, 272)] == pytest.approx(
        [0, 1280 / 14.4, 50, 2560 / 27.2]
    )


@given(
    st.builds(
        conv.Settings, height=st.integers(3, 4), width=st.integers(3, 27),
        channels=st.integers(1, 3),
        stride=st.integers(1, 2), padding=st.integers(0, 2), group_size=st.integers(1, 3),
        local_bytes=st.sampled_from([330, 2000]), **ANY,
    )
)  # fmt: skip
def test_conv3x3_s_scene_links_each_output_to_its_window(best_device, s):
    showing = CONV.perform(s, best_device)
    scene, output = showing.scene, panel(showing.scene, "Output")
    assert showing.run.ok
    check_rebuilds(scene, "Output", showing.run.output)
    check_journeys(scene)
    for _, y, x in np.ndindex(output.shape):
        rows = range(max(0, y * s.stride - s.padding), min(s.height, y * s.stride - s.padding + 3))
        columns = range(
            max(0, x * s.stride - s.padding), min(s.width, x * s.stride - s.padding + 3)
        )
        window = [(c, row, column) for c in range(s.channels) for row in rows for column in columns]
        assert places_in(scene.panels[0], sources_of(scene, output.cell(0, y, x))) == window
    assert run_python(CONV.call(showing.experiment).program()).notes == showing.run.notes


def test_the_window_slides_to_make_the_neighbours(best_device):
    showing = CONV.perform(conv.Settings(data="counting"), best_device)
    scene, registers = showing.scene, panel(showing.scene, "Registers")
    for ahead, (row, offset, start) in enumerate([(0, 14, 7), (2, 2, 9)]):
        state = state_after(scene, scene.tracks[0], scene.opening + ahead)
        lanes = state.of(registers)[0][state.actions[0].owner]
        (window,) = (mark for mark in state.marks if mark.outline == Outline.WINDOW)
        assert f"from byte {offset} " in state.step.caption
        assert registers.position(window.cell)[1:] == (1, start)
        assert np.array_equal(lanes[row, 8:16], lanes[1, 8:16] + start - 8)
    lane = registers.cell(state.actions[0].owner, 3, 10)
    assert len(sources_of(scene, lane)) == 9


def test_stride_2_drops_the_odd_lanes(best_device):
    scene = CONV.perform(conv.Settings(stride=2), best_device).scene
    assert at_the_end(scene, "Registers")[1][0, 3, 8:16].tolist() == [Role.DATA, Role.IDLE] * 4


def test_loads_and_local_memory_are_counted(best_device):
    e = CONV.perform(conv.Settings(padding=0, width=18, group_size=2), best_device).experiment
    # 3 rows of 18 and 9 weights for 16 outputs; 4 loads for each row of 8 outputs.
    assert list(loads_per_output(e).values()) == [
        {"Scalar kernel": 18, "This kernel": 63 / 16},
        {"Scalar kernel": 18, "This kernel": 12 / 8},
    ]
    chunked = CONV.perform(conv.PRESETS["Chunks"], best_device).experiment
    assert "**340 B of its 350 B**" in conv_prose.the_budget(chunked)
    assert "1 pass of 2 chunks" in conv_prose.the_budget(chunked)
    with pytest.raises(InputError, match="bytes of local memory"):
        CONV.perform(conv.Settings(local_bytes=16), best_device)


@pytest.mark.parametrize("offset", [0, 3, 14, 16])
def test_the_explorer_runs_the_offset(best_device, offset):
    run, scene = explore(offset, False, best_device)
    assert run.ok
    check_journeys(scene)
    (lanes,), roles = at_the_end(scene, "The result")
    assert (Role.FAULT in roles) == bool(offset % 2)
    assert (lanes[0].tolist() == [offset // 2 + n for n in range(1, 9)]) != bool(offset % 2)


@given(
    st.builds(
        binarization.Settings, height=st.integers(1, 3), width=st.integers(1, 21),
        channels=st.integers(1, 3), per_channel=st.booleans(), switch_out=st.booleans(),
        local_bytes=st.sampled_from([16, 50, 2000]), portable=st.booleans(),
        data=st.sampled_from(["random", binarization.EDGE_CASES, "picture"]),
        stage=st.sampled_from(["eight scalars", "one vector"]),
    )
)  # fmt: skip
def test_binarization_s_scene_rebuilds_the_output(best_device, s):
    showing = BINARIZATION.perform(s, best_device)
    scene = showing.scene
    assert showing.run.ok
    check_rebuilds(scene, "Output", showing.run.output)
    check_journeys(scene)
    assert set(np.diff(scene.links).ravel()) == {panel(scene, "Output").first}
    is_tail = at_the_end(scene, "Output")[1] == Role.TAIL
    assert (is_tail == (np.arange(s.width) >= s.width // 8 * 8)).all() or s.data == "picture"
    assert run_python(BINARIZATION.call(showing.experiment).program()).ok


@pytest.mark.parametrize(
    ("stage", "true", "mask", "low"),
    [
        ("eight scalars", 1, 0xFFFF, 0xBC00),
        ("one vector", 0xFFFF, 0xFFFF, 0xBC00),
        ("mixed up", 0xFFFF, 1, 0x3C00),
    ],
)
def test_each_stage_is_shown_in_binary(best_device, stage, true, mask, low):
    showing = BINARIZATION.perform(
        replace(binarization.PRESETS["Ties and NaN"], stage=stage), best_device
    )
    table = at_the_end(showing.scene, "In binary")[0][0]
    is_low = [True, True, False, False, False, True, True, True]  # below, tie, above, NaN, ±inf, ±0
    assert table[:, 0].tolist() == showing.experiment.x.view(np.uint16).ravel().tolist()
    assert table[:, 1:].tolist() == [
        [true, mask, low] if each else [0, 0, 0x3C00] for each in is_low
    ]
    wrong = at_the_end(showing.scene, "Output")[1].ravel() == Role.FAULT
    assert wrong.tolist() == [each and stage == "mixed up" for each in is_low]
    assert showing.run.ok == (stage != "mixed up")
