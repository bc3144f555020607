"""The pages, in the order of the course."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kernelscope_engine.base.errors import InputError
from lessons._kit.controls import PageLink

if TYPE_CHECKING:
    from lessons._kit.lesson import Lesson

LESSONS = (
    PageLink(
        "pages/im2col.py",
        "im2col",
        "How sliding windows become the rows of a matrix: vector loads, masks for padding, and "
        "what the copies cost.",
    ),
    PageLink(
        "pages/layouts.py",
        "Layouts",
        "Why a fast multiply first reshapes its operands: the 4×4 interleave, the 16-byte "
        "transposition, and the cache lines that they save.",
    ),
    PageLink(
        "pages/gemm.py",
        "GEMM",
        "A tile of the product grows in registers, one outer product at a time, in every kernel "
        "of the family.",
    ),
    PageLink(
        "pages/precision.py",
        "Precision",
        "One product in six number formats: bit fields, rounding, saturation, and the 4,096 ones "
        "that sum to 2,048.",
    ),
    PageLink(
        "pages/convolution.py",
        "Convolution",
        "All of it together: a picture passes through five kernels, and one pixel is followed "
        "back through them.",
    ),
    PageLink(
        "pages/concat.py",
        "concat",
        "Sixteen lanes move a block in lock-step, with a head to line it up and a tail for what "
        "is left.",
    ),
    PageLink(
        "pages/conv3x3.py",
        "conv3x3",
        "A convolution with no im2col: rows in local memory, and a 16-byte window that gives "
        "eight lanes their neighbours.",
    ),
    PageLink(
        "pages/binarization.py",
        "Binarization",
        "Choosing with no branch: from comparison to mask to blended bits, in binary.",
    ),
    PageLink(
        "pages/speed.py",
        "Speed",
        "From the textbook multiply to a tuned one, an idea at a time, measured on your device "
        "beside NumPy and an H100.",
    ),
)
PAGES = (
    PageLink("app.py", "Home"),
    *LESSONS,
    PageLink("pages/workbench.py", "Workbench"),
    PageLink("pages/exercises.py", "Exercises"),
    PageLink("pages/glossary.py", "Glossary"),
    PageLink("pages/device.py", "Device check"),
)
NAMES = tuple(Path(page.script).stem for page in LESSONS)  # of their folders, and in their URLs


def lesson_named(name: str) -> "Lesson[Any, Any]":
    if name not in NAMES:
        raise InputError(f"There is no lesson {name!r}; choose from {', '.join(NAMES)}.")
    lesson: Lesson[Any, Any] = importlib.import_module(f"lessons.{name}.lesson").LESSON
    return lesson
