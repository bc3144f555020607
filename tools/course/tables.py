"""The docs' tables of lessons. `python -m tools.course.tables` writes them from the lessons."""

import re

from kernelscope_engine.base.paths import ROOT
from lessons._kit import table
from lessons._kit.address import parameters_of
from tools.course.catalog import LESSONS


def up_to_date() -> dict[str, str]:
    """By file: its text, with today's table in place of the one that has the same headings."""
    summaries = [(f"`/{name}`", lesson.summary) for name, lesson in LESSONS.items()]
    parameters = [
        (f"`/{name}`", " ".join(f"`{key}`" for key in parameters_of(lesson)))
        for name, lesson in LESSONS.items()
    ]
    return {
        "README.md": _with_table("README.md", table(("Lesson", "What you watch"), summaries)),
        "docs/reference.md": _with_table(
            "docs/reference.md", table(("Lesson", "Parameters"), parameters)
        ),
    }


def _with_table(file: str, new: str) -> str:
    headings = re.escape(new.partition("\n")[0])
    before, after = re.split(rf"{headings}(?:\n\|.*)*", (ROOT / file).read_text(encoding="utf-8"))
    return before + new + after


if __name__ == "__main__":
    for name, text in up_to_date().items():
        (ROOT / name).write_text(text, encoding="utf-8")
