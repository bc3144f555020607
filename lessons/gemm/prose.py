"""The lesson's words, in Markdown, with the current run's numbers."""

import numpy as np

from kernelscope_engine.base.words import count, number, times
from kernelscope_engine.device.launch import blocks
from lessons._kit.overflow import overflow_notes
from lessons.gemm.experiment import Experiment, element_for
from lessons.gemm.settings import BIAS, LOCAL, Settings
from ops.matrices.arithmetic import fixed_factor
from ops.matrices.chain import TILE_ROWS
from ops.matrices.layers import BIAS_LANES

TITLE = "GEMM: a tile at a time"
AIM = (
    "Each work-item (CUDA: thread) keeps a tile of the product in registers, and adds one outer "
    "product to it for each k."
)
TRY_THIS = """\
- Hover over a cell of the product to see the row and the column that made it.
- Step by **Access**, press **Pin this run**, and change the variant to `bifrost`. The loads are
  the same. What happened to the lanes of each multiply-add?
- Make K even, then odd. When does the remainder loop run?
- Set M to 1. Which launches disappear from the strip, and what does each value loaded now buy?
- Change the type to `f16`, then `qs8`. A vector is always 16 bytes, so how wide does the tile get?
"""
_FAMILY = {
    "interleave": "Weaves four rows of A into one",
    "transpose": "Lays each 16-byte strip of B out as a row",
    "gemm_midgard": "A 4 × L tile in four vector accumulators; k unrolled by 2",
    "gemm_bifrost": "A 4 × 4 tile in sixteen scalars, with fused multiply-adds; k unrolled by 4",
    "gemm_vector": "L outputs of the only row, with no reshaping; k unrolled by 4",
    "matrix_add": "Adds beta·C in place, L elements at a time",
    "add_bias": "Adds one vector to each row in place, 16 elements at a time",
    "locally_connected": "4 outputs of a row that has weights of its own; k unrolled by 2",
}


def what_to_notice(experiment: Experiment) -> str:
    s = experiment.settings
    notes = _about_bias(s) if s.operation == BIAS else _about_products(s)
    return "\n".join(
        f"- {note}" for note in [*overflow_notes(experiment.run), *notes, *_about_numbers(s)]
    )


def _about_bias(s: Settings) -> list[str]:
    return [
        f"**In place.** Each of {count(s.m * blocks(s.n, BIAS_LANES), 'work-item')} loads "
        f"{BIAS_LANES} values, adds the bias, and stores them back to the same addresses.",
        "**Memory sets the pace.** There is one addition for every three values moved. Real "
        "libraries fold the bias into the multiply, as im2col's column of ones does.",
    ]


def _about_products(s: Settings) -> list[str]:
    lanes = element_for(s).lanes
    rows = TILE_ROWS if s.is_reshaped else 1
    tiles = blocks(s.m, rows), blocks(s.n, lanes)
    is_bifrost = s.is_reshaped and (s.type, s.variant) == ("f32", "bifrost")
    unrolled = 4 if is_bifrost or not (s.is_reshaped or s.operation == LOCAL) else 2
    notes = [
        f"**Registers buy reuse.** For each k a work-item loads {rows} + {lanes} values and makes "
        f"{rows * lanes} multiply-adds of them. One output per work-item would load 2 for every 1."
        if s.is_reshaped
        else f"**Little to reuse.** Each value of {'W' if s.operation == LOCAL else 'B'} is used "
        f"once, so reshaping it would cost more than it saves. Only `a` is shared, by {lanes} "
        "lanes.",
        f"**Unrolled by {unrolled}.** K = {s.k} is {count(s.k // unrolled, 'turn')} of the main "
        f"loop and {s.k % unrolled} of the remainder loop. Unrolling saves tests and jumps, and "
        "lets loads start early.",
        f"**Tiles come whole.** {times(tiles)} tiles of {times((rows, lanes))} cover the "
        f"{times((s.m, s.n))} product. That is "
        f"{count(tiles[0] * rows * tiles[1] * lanes - s.m * s.n, 'spare cell')}, which is "
        "cheaper to compute and cut off than to test for.",
    ]
    if s.is_reshaped and s.type == "f32":
        notes.append(
            "**Two GPUs, two kernels.** Arm's Midgard runs a vector in one instruction, so it "
            "wants four `float4` sums. Its successor Bifrost runs work-items in lock-step, as "
            "NVIDIA's warps do, and wants sixteen scalars."
        )
    if s.scales and s.beta:
        notes.append(
            f"**Beta costs a launch.** Adding {number(s.beta)}·C reads and writes the whole "
            "product again. With beta 0 that launch is left out, and C is never read."
        )
    return notes


def _about_numbers(s: Settings) -> list[str]:
    element = element_for(s)
    if s.is_u8:
        return [
            f"**Bytes in, 32 bits inside.** Each term is (a + {number(s.a_offset)}) × (b + "
            f"{number(s.b_offset)}). A sum becomes a byte again as (sum + {number(s.c_offset)}) × "
            f"{s.multiplier} ÷ 2^{s.shift}, rounded down and clamped to 0–255."
        ]
    if element.is_fixed_point:
        alpha = f" Alpha is stored as {fixed_factor(s.alpha, element)}." if s.scales else ""
        return [
            f"**One is {element.one[0]}.** The cells show raw integers with "
            f"{count(element.frac_bits, 'fraction bit')}. Products are rounded back to that, and "
            f"sums stop at the type's limits.{alpha}"
        ]
    return []


def launches(experiment: Experiment) -> str:
    rows = [
        f"| `{each.kernel}` | {_FAMILY[each.kernel]} | {times(each.global_size)} "
        f"| {1000 * each.seconds:.3g} |"
        for each in experiment.run.launches
    ]
    return "\n".join(
        [
            "Results stay on the device from one launch to the next. Open any of them in the strip "
            "above the picture. L is the lanes in 16 bytes, here "
            f"{element_for(experiment.settings).lanes}.\n",
            "| Kernel | What a work-item does | Work-items | Milliseconds |",
            "|---|---|--:|--:|",
            *rows,
        ]
    )


def the_check(experiment: Experiment) -> str:
    run = experiment.run
    if run.tolerance is None or not run.tolerance.any():
        return "This arithmetic is defined exactly, so every value must equal NumPy's."
    if not np.isfinite(run.output).all():
        return "NumPy multiplies in float64. An overflow matches only where its result has one too."
    error = np.abs(run.output.astype(float) - run.reference).max()
    return (
        "NumPy multiplies in float64. The device rounds at each step, so it is allowed an error "
        f"that grows with K: here up to {run.tolerance.max():.2g}. Its largest is {error:.2g}."
    )
