import base64
import io
import itertools
import json

import numpy as np
import pytest
from PIL import Image

import kernelscope
from kernelscope_engine.figures.drawing import as_png
from kernelscope_engine.figures.matrices import side_by_side
from kernelscope_engine.figures.still import Still
from kernelscope_engine.scene.encode import encode
from kernelscope_engine.scene.model import NO_CELL, Mark, Outline, Role, marks_over
from kernelscope_engine.scene.moments import moments_of
from kernelscope_engine.scene.palette import THEMES
from kernelscope_engine.scene.playback import state_after
from kernelscope_engine.scene.tracks import Tracks
from kernelscope_engine.tracing.cost.profiles import Profile
from tests.engine.scene.every_panel import every_panel


def pixels(make):
    return np.asarray(Image.open(io.BytesIO(as_png(make, dpi=100))).convert("RGB"))


def has_colour(picture, colour):
    return (picture == list(bytes.fromhex(colour[1:]))).all(axis=2).any()


def test_encoding_is_plain_json_and_loses_no_value():
    scene = every_panel()
    packed = json.loads(json.dumps(encode(scene), allow_nan=False))["panels"][0]["values"]
    values = np.frombuffer(base64.b64decode(packed["data"]), "<" + packed["type"])
    assert np.array_equal(values, scene.panels[0].values.ravel(), equal_nan=True)


def test_boxes_tile_the_figure():
    boxes = list(every_panel().boxes.values())
    assert sum(width * height for _, _, width, height in boxes) == pytest.approx(1)
    for a, b in itertools.combinations(boxes, 2):
        overlap = [min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) for i in (0, 1)]
        assert min(overlap) < 1e-9


def test_a_mark_stops_at_a_gap_and_at_the_end_of_a_row():
    grid = every_panel().panels[0]
    assert marks_over(Outline.LOAD, grid, [1, 2, 3, NO_CELL, 5]) == [
        Mark(Outline.LOAD, 1, 1, 2),
        Mark(Outline.LOAD, 3, 1, 1),
        Mark(Outline.LOAD, 5, 1, 1),
    ]
    assert grid.cells_at(np.array([0, 1, 4, 7, 8])).tolist() == [NO_CELL, 0, NO_CELL, 5, NO_CELL]


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_matplotlib_draws_every_kind_of_panel_at_each_step(theme):
    scene = every_panel()
    stills = [
        pixels(lambda n=n: Still(scene, scene.tracks[0], n, theme).sheet().figure())
        for n in range(3)
    ]
    assert not np.array_equal(stills[0][:540, :660], stills[2][:540, :660])
    is_loading = [has_colour(each[:540, :660], theme.outlines[Outline.LOAD]) for each in stills]
    assert is_loading == [False, True, False]


def test_a_step_past_the_end_is_refused():
    scene = every_panel()
    with pytest.raises(kernelscope.InputError, match="step must be from 0 to 2"):
        state_after(scene, scene.tracks[0], 3)


@pytest.mark.parametrize("faults", [0, 1])
def test_one_wrong_cell_in_a_million_shows(faults):
    matrix, theme = np.zeros((3025, 363)), THEMES["light"]
    wrong = np.zeros(matrix.shape, bool)
    wrong[1237, 101] = faults
    picture = pixels(lambda: side_by_side({"Device": matrix}, theme, wrong))
    assert has_colour(picture, theme.fills[Role.FAULT]) == bool(faults)


@pytest.mark.parametrize(("shape", "largest"), [((16, 16), 400_000), ((24, 9), 99), ((3, 40), 9)])
def test_numbers_beside_numpy_can_be_read_and_include_the_first_wrong_one(shape, largest):
    wanted = np.random.default_rng(0).integers(0, largest, shape)
    got = wanted.copy()
    got[-1, -2] = largest
    figure = side_by_side({"Device": got, "NumPy": wanted}, THEMES["light"], got != wanted)
    figure.set_dpi(104)  # as on a 1366x768 screen
    figure.draw_without_rendering()
    axes = figure.axes[0]
    numbers = [path.transformed(axes.transData) for path in axes.collections[-1].get_paths()]
    assert min(each.get_extents().height for each in numbers) >= 0.72 * 11  # a digit's share
    assert axes.images[0].get_array()[-1, -2] == largest


def test_in_lock_step_a_branch_splits_the_sub_group_and_it_meets_again(best_device):
    source = """__kernel void k(__global int *a, __global int *b) {
      const int i = get_global_id(0);
      for (int turn = 0; turn < 2; turn++) {
        if ((i + turn) % 2) a[i] = 1;
        b[16 * i] = 2;
      }
    }"""
    args = {"a": np.zeros(6, np.int32), "b": np.zeros(96, np.int32)}
    trace = kernelscope.record(source, "k", 6, 6, args=args, device=best_device)
    moments = moments_of(trace)
    steps = Tracks(trace, moments).lock_step(Profile(4)).steps
    assert [[moments[index].item for index in step.actions] for step in steps] == [
        *([1, 3], [0, 1, 2, 3], [0, 2], [0, 1, 2, 3]),
        *([5], [4, 5], [4], [4, 5]),
    ]
    assert "2 of its 4 work-items" in steps[0].caption
    assert "1 segment of 64 bytes in a" in steps[0].caption
    assert "4 segments of 64 bytes in b" in steps[1].caption
