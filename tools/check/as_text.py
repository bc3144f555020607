"""A report, and its progress, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from tools.check.report import WORDS, WRONG_VALUE_HEADINGS, Report, Result

_WIDTH, _BAR_WIDTH, _LOG_LINES = 100, 24, 8


def as_text(report: Report) -> str:
    extensions = " ".join(sorted(report.device.extensions)) or "none"
    lines = [str(report.device), *_columns(list(report.limits.items()))]
    lines += ["  Extensions", _wrapped(extensions), ""]
    counts = [
        [kernel, *(str(sum(each.status == status for each in results) or "-") for status in WORDS)]
        for kernel, results in report.by_kernel.items()
    ]
    lines += _columns([["kernel", *WORDS.values()], *counts])
    for reason, names in report.unsupported_by_reason.items():
        lines += ["", f"NOT SUPPORTED  {reason}", _wrapped(" ".join(names))]
    for result in report.having("fail"):
        lines += ["", *_failure(report, result)]
    return "\n".join([*lines, "", report.summary])


def _failure(report: Report, result: Result) -> Iterator[str]:
    yield f"FAIL  {result.case.name}: {result.reason}"
    yield f"  {result.call}"
    if result.first_wrong:
        yield from _columns([WRONG_VALUE_HEADINGS, *(each.cells for each in result.first_wrong)])
    yield from (f"  | {line}" for line in result.log.strip().splitlines()[-_LOG_LINES:])
    yield f"  Run it again: {report.command(result.case)}"
    yield f"  In the app:   /device{report.query(result.case)}"


def _columns(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def _wrapped(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, _WIDTH - 4, break_on_hyphens=False), "    ")
