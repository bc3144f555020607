"""The lesson's words, in Markdown, with the current run's numbers."""

from collections.abc import Mapping

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, number
from lessons.precision.experiment import Experiment
from lessons.precision.formats import Coding, code
from lessons.precision.settings import F16_IN_F32, MOST_TERMS, Settings

TITLE = "Precision: what the bits can hold"
AIM = (
    "Narrow numbers fit more lanes in a vector. Follow one sum of a matrix product, bit by bit, "
    "to see what they cost."
)
TRY_THIS = """\
- Go through the formats. Which round the products, which the additions, and which neither?
- Choose **Saturation**, and slide the fraction bits of `qs8` down. Saturation goes; what comes?
- Choose **4,096 ones** and step back to where the sum stops. Watch its exponent and fraction.
- With **Overflow**, compare `f16` with `f16, f32 sum`. Why does the wider sum not help here?
"""
BY_LENGTH = (
    "Each point is a run on your device. Roundings partly cancel, so error grows slowly with K. A "
    "line that leaps has met saturation, or a sum too large to notice its terms. A missing point "
    "had no error, or an infinite one. Terms of your own are repeated to reach each K, and their "
    "roundings then add up."
)
_HOW = {
    "f32": "**24 significant bits.** Every product and addition is rounded, by at most one part in "
    "16 million.",
    "f16": "**11 significant bits.** The sum is a half too, so the larger it grows, the more of "
    "each new term it drops.",
    F16_IN_F32: "**Narrow in memory, wide in registers.** A product of two halves is exact in a "
    "float. Nearly all the error is from storing the operands and the result.",
    "qs16": "**Even steps.** Each product is rounded back to the fraction bits; adding is then "
    "exact, until a value meets the end of the range and stays there.",
    "u8": "**Exact inside.** Bytes are multiplied and summed in 32 bits with no rounding. All the "
    "error is from spreading each matrix's range over 256 steps.",
}
_HOW["qs8"] = _HOW["qs16"]


def reach(coding: Coding) -> str:
    if coding.dtype.kind == "f":
        limits = np.finfo(coding.dtype)
        return f"holds up to {number(float(limits.max), 3)}, to {limits.nmant + 1} bits"
    whole = np.iinfo(coding.dtype)
    low, high = coding.decode(np.array([whole.min, whole.max]))
    return f"holds {number(low, 4)} to {number(high, 5)}, in steps of {number(coding.step, 3)}"


def overflow_note(e: Experiment) -> str:
    """A half sum can overflow on its way to a result that would have fitted."""
    is_to_blame = not e.run.ok and e.sum_saturated[-1, e.run.wrong].all()
    return "the accumulator overflowed" if is_to_blame and e.name == "f16" else ""


def what_to_notice(e: Experiment) -> str:
    saturated = int(e.saturated.sum())
    notes = [
        _HOW[e.name],
        f"**Range.** The result {reach(e.coded.out)}. "
        + (
            f"{count(saturated, 'cell')} met a limit on the way."
            if saturated
            else "No value met a limit."
        ),
        "**The operands are rounded first.** *a*, *b* and *exact a×b* are of the stored values, "
        "but *float64 sum* is of the original ones, so *error* includes the cost of storing them."
        + (
            f" A byte x of A stands for (x − {e.coded.a.zero}) × {number(e.coded.a.step, 4)}."
            if e.name == "u8"
            else ""
        ),
        "**Right is not the same as accurate.** *Matches NumPy* says that the kernel did what "
        "its format defines. The *error* column says how far that is from the real answer.",
    ]
    return "\n".join(f"- {note}" for note in notes)


def formats_table(s: Settings, errors: Mapping[str, Array]) -> str:
    rows = []
    for name, error in errors.items():
        coded = code(name, s)
        sizes = f"{8 * coded.a.dtype.itemsize} | {8 * coded.sum.dtype.itemsize}"
        measured = f"{number(error.mean(), 2)} | {number(error.max(), 2)}"
        rows.append(f"| `{name}` | {sizes} | {reach(coded.out).capitalize()} | {measured} |")
    return "\n".join(
        [
            f"The same product, with K = {s.k:,}, run in each format and held against float64.\n",
            "| Format | Operand bits | Sum bits | The result | Mean error | Largest error |",
            "|---|--:|--:|---|--:|--:|",
            *rows,
        ]
    )


def the_ones(sums: Mapping[str, float]) -> str:
    return (
        f"Your device has just added up {MOST_TERMS:,} ones in f16, and got "
        f"**{sums['f16']:,.0f}**. From 2,048 on, halves are 2 apart. So 2,049 is a tie, which "
        "rounds to the even neighbour, 2,048, every time. With the sum in f32 it got "
        f"**{sums[F16_IN_F32]:,.0f}**."
    )
