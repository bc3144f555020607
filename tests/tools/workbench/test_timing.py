"""What is timed, what is counted, and what is refused. No test looks at how long it took."""

from dataclasses import replace

import pytest

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.tracing.cost.profiles import NVIDIA
from tools.workbench.arguments import Filling
from tools.workbench.running import plan_of, run_plan
from tools.workbench.setup import Setup
from tools.workbench.sizes import with_constant
from tools.workbench.timing import Timed, read_values, time_setups, usual_real_sizes
from tools.workbench.varying import GROUP, free_sizes, tunable, varied
from tools.workbench.versions import Version, comparison_as_html, speed_up, times_as_html

# It works in place, so a repeat that did not start afresh would be wrong.
SCALE = """\
#define EACH 2 // elements
__kernel void scale(__global const float *x, __global float *y, __global float *out,
                    __global float *unused, int n, int flaw) {
  for (int i = EACH * get_global_id(0); i < EACH * (get_global_id(0) + 1); i++) {
    if ((i >= n && flaw != 1) || (flaw == 2 && i == 100)) return;
    y[i] += x[i] + (flaw == 3 && EACH == 4);
    out[i] = x[i];
  }
}
"""


def scale(flaw=0, **changes):
    buffers = {"x": Filling("n", "random"), "y": Filling("n"), "out": Filling("n", "output")}
    setup = Setup(
        {"scale.cl": SCALE}, global_size="ceil(n/EACH)", local_size="8",
        arguments={**buffers, "unused": Filling("n"), "n": "32", "flaw": str(flaw)},
        reference="y += x\nout = x",
    )  # fmt: skip
    return replace(setup, **changes)


def test_only_a_kernel_that_is_right_at_the_real_size_counts_as_timed(device):
    short = scale(1, arguments={**scale(1).arguments, "n": "31"})
    setups = scale(), scale(reference=""), scale(1), scale(2), scale(2, reference=""), short
    ((right, unchecked, stray, gap, blind_gap, refused),) = time_setups(setups, device, "n=1001")
    assert (right.status, unchecked.status, right.nbytes) == ("right", "unchecked", 4 * 4 * 1001)
    assert len(right.seconds) >= 3
    assert stray.status == gap.status == blind_gap.status == "wrong"
    assert "It writes outside y" in stray.reason
    assert "y[100] is 101, but NumPy has" in gap.reason
    assert "junk in 2 elements of out" in blind_gap.reason
    assert (refused.status, refused.seconds) == ("untimed", ())
    assert "reads x[31]" in refused.reason


def test_a_sweep_changes_the_source_s_own_define_or_the_group(best_device):
    plan = plan_of(scale(), best_device)
    assert tunable(plan) == ["EACH", GROUP]
    assert usual_real_sizes(plan, run_plan(plan)) == f"n={2**22}"
    rows = time_setups([scale(3)], best_device, "n=999", "EACH", ["2", "4"])
    assert [timed.status for (timed,) in rows] == ["right", "wrong"]
    (odd,), (huge,) = time_setups([scale()], best_device, "n=999", GROUP, ["3", "65536"])
    assert (odd.status, huge.status, "too large" in huge.reason) == ("right", "untimed", True)


def test_a_size_changes_wherever_it_is_given(best_device):
    twice = plan_of(scale(sizes="n=32"), best_device)
    assert varied(twice, {"n": 5}).args()["n"] == [5]
    shapes = dict.fromkeys(("x", "y", "out", "unused"), Filling("N"))
    fixed = scale(defines="N=32", global_size="N", arguments=shapes | {"n": "N", "flaw": "0"})
    plan = twice.of(fixed)
    smaller = varied(plan, {"N": 5})
    assert (free_sizes(plan), smaller.program.defines) == ({"N": 32}, {"N": "5"})
    assert (smaller.launch(), len(smaller.args()["x"])) == (((8,), (8,)), 5)


def test_the_values_of_a_sweep_and_where_they_go():
    assert read_values(" 8 x 8, 16x4;32,32 ") == ["8x8", "16x4", "32"]
    with pytest.raises(InputError, match="give 1 to 8"):
        read_values("")
    text = "#define T {} /* one\n two */\n#define TT 3\r\nconstexpr int T ={};\n"
    assert with_constant(text.format(4, " 4"), "T", "16") == text.format(16, 16)


def test_two_versions_side_by_side(best_device):
    edited = scale(3, files={"<b>.cl": SCALE.replace("EACH 2 // elements", "EACH 4 // <i>")})
    old, new = (Version("", s, run_plan(plan_of(s, best_device))) for s in (scale(), edited))
    html = comparison_as_html(old, new, NVIDIA)
    assert "They differ in 32 of 32 elements, by 1 at most. The first is y[0]." in html
    assert "The same in both, bit for bit (32 elements)" in html
    assert (html.count('class="gone"'), html.count('class="new"')) == (2, 2)  # a line, and `flaw`
    assert ("&lt;b&gt;.cl" in html, "<i>" in html, "<b>.cl" in html) == (True, False, False)
    # A load of x, and a load and a store of y, each take 16 sectors in four turns of the loop.
    assert "▲ 48 sectors" in html
    other_data = replace(old, trace=run_plan(plan_of(scale(seed=1), best_device)))
    assert "results are not compared" in comparison_as_html(other_data, new, NVIDIA)


def test_no_claim_rests_on_noise_or_on_a_wrong_kernel():
    slow, close, quick = (Timed("right", "", [n - 1, n, n + 1], 8) for n in (8, 7.5, 2))
    wrong = Timed("wrong", "Its reason.", [1, 1, 1], 8)
    assert speed_up(slow, quick) == "The last run's version is 4× as fast."
    assert "the same time" in speed_up(slow, close)
    assert "different amounts" in speed_up(slow, replace(quick, nbytes=2))
    assert speed_up(slow, wrong) == ""
    html = times_as_html(["It"], {"a": [slow], "b": [wrong], "c": [quick]})
    assert (html.count('class="bar'), html.index("fastest") > html.index(">c<")) == (2, True)
    assert "fastest" not in times_as_html(["It"], {"a": [slow], "b": [close]})
