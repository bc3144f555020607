"""Every starter fails for its own reason, every solution passes, and every wrong choice fails."""

from collections import Counter

import numpy as np
import pytest

from kernelscope import InputError
from tests.tools.exercises.example import MANUAL
from tools.exercises.exercise import LEVELS
from tools.exercises.grading import grade
from tools.exercises.shelf import SHIPPED, read_shelf
from tools.exercises.trial import trials_of

EXERCISES = {name: e for name, e in read_shelf().exercises.items() if "/" not in name}
# The flaws of the starter's smallest failure, and the start of that trial's name.
REASONS = {
    "spare_items": ({"out_of_bounds"}, "vectors = 3"),
    "dot_product": ({"output"}, "2×3 times 3×4"),
    "im2col_index": ({"output"}, "a 3×4 image"),
    "mask": ({"output"}, "1×1×8"),
    "odd_depth": ({"output", "out_of_bounds"}, "2×1 times 1×3"),
    "remainder": ({"output"}, "1×5 times 5×3"),
    "four_at_a_time": ({"out_of_bounds"}, "a 1×2×2 image, stride (2, 1)"),
    "interleave_store": ({"output", "unwritten"}, "a 4×4 matrix"),
    "overflow": ({"output"}, "4×2 times 2×3, c_offset 0, multiplier 16513, shift 24"),
    "lane_shift": ({"output"}, "a row of 8 halves"),
    "no_border": ({"out_of_bounds"}, "a 1×3×3 image, stride 1, padding 1"),
    "local_overflow": ({"out_of_bounds"}, "1×5×8"),
    "concat_offset": ({"check"}, "inputs of 1 and 144"),
    "written_twice": ({"race"}, "inputs of 1 and 144"),
    "second_barrier": ({"race"}, "2×17 times 17×3"),
    "coalesced_transpose": ({"cost"}, "a 16×16 matrix"),
}
# Whether these also spoil the output depends on the device's order and on stray memory.
MAY_SPOIL_THE_OUTPUT = {"second_barrier", "local_overflow"}
QUICK = ("spare_items", "concat_offset")
SEEDS = range(6)


def cases(quick=()):
    return [pytest.param(n, marks=[] if n in quick else [pytest.mark.exhaustive]) for n in REASONS]


def graded(name, lines, device, seed=0):
    result = grade(EXERCISES[name], EXERCISES[name].files_with(lines), device, seed)
    assert result.error is None
    return result


def test_all_load_from_easy_to_hard_and_half_are_faults():
    assert list(EXERCISES) == list(REASONS)
    assert set(EXERCISES) == {path.parent.name for path in SHIPPED.glob("*/exercise.toml")}
    levels = [LEVELS.index(each.level) for each in EXERCISES.values()]
    assert levels == sorted(levels)
    assert Counter(each.kind for each in EXERCISES.values()) == {"write": 8, "fault": 8}
    assert all(f"`{name}`" in MANUAL.read_text("utf-8") for name in EXERCISES)
    assert {(len(each.hints), len(each.choices)) for each in EXERCISES.values()} == {(3, 4)}


def test_a_fault_is_planted_in_the_real_kernel_and_not_in_a_copy():
    with_kernels = {path.parent.name for path in SHIPPED.glob("*/*.cl")}
    assert {EXERCISES[name].kind for name in with_kernels} == {"write"}


def test_the_right_choice_is_in_every_place_and_in_none_too_often():
    places = Counter(each.choices.index(each.solution) for each in EXERCISES.values())
    assert sorted(places) == [0, 1, 2, 3]
    assert max(places.values()) <= 6


@pytest.mark.parametrize("index", [-1, 4, True, 1.0, "1", "  return;\n", None])
def test_a_choice_is_an_index_and_nothing_else(index):
    with pytest.raises(InputError, match="The choice must be"):
        EXERCISES["mask"].files_of_choice(index)


def test_data_is_new_for_each_attempt(best_device):
    exercise = EXERCISES["spare_items"]
    one, other = (
        grade(exercise, exercise.files_with(exercise.solution), best_device) for _ in "ab"
    )
    assert not np.array_equal(*(each.outcomes[3].trace.before["src"] for each in (one, other)))


@pytest.mark.parametrize("name", REASONS)
def test_only_the_last_shapes_are_random(name):
    names = [
        tuple(trial.name for trial in trials_of(EXERCISES[name], np.random.default_rng(seed)))
        for seed in SEEDS
    ]
    always = set.intersection(*map(set, names))
    assert len(set(names)) > 1
    assert any(each.startswith(REASONS[name][1]) for each in always)


@pytest.mark.parametrize("name", cases(QUICK))
def test_the_starter_fails_for_its_reason(name, device):
    kinds, trial = REASONS[name]
    for seed in SEEDS:
        result = graded(name, EXERCISES[name].starter, device, seed)
        found = {flaw.kind for flaw in result.shown.flaws}
        assert not result.passed
        assert found - ({"output"} if name in MAY_SPOIL_THE_OUTPUT else set()) == kinds
        assert result.shown.name.startswith(trial)


@pytest.mark.parametrize("name", cases(QUICK))
def test_the_solution_passes(name, device):
    for seed in SEEDS:
        result = graded(name, EXERCISES[name].solution, device, seed)
        assert [(each.name, each.flaws) for each in result.failures] == []
        assert result.passed


@pytest.mark.parametrize("name", cases())
def test_every_wrong_choice_builds_and_fails(name, device):
    for lines in EXERCISES[name].wrong:
        for seed in SEEDS[:2]:
            assert graded(name, lines, device, seed).failures, lines


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("mask", "  const short8 mask = -c;\n"),
        ("concat_offset", "  int head_size = -place & 15;\n"),
        ("odd_depth", "  for (; k < K - 1; k += 2) {\n"),
    ],
)
def test_another_right_answer_passes(name, lines, best_device):
    assert graded(name, lines, best_device).passed


@pytest.mark.exhaustive
def test_one_work_item_that_does_it_all_is_not_coalesced(best_device):
    alone = """  barrier(CLK_LOCAL_MEM_FENCE);
      for (int i = 0; i < 256 && x + y == 0; i++)
        if (left + i / 16 < columns && top + i % 16 < rows)
          dst[(left + i / 16) * rows + top + i % 16] = tile[i % 16][i / 16];
    """
    (flaw,) = graded("coalesced_transpose", alone, best_device).shown.flaws
    assert flaw.sentence == (
        "turn.cl line 21: its stores touch 256 segments of dst, which brings the kernel to 272 "
        "segments of global memory, where 32 are allowed."
    )
