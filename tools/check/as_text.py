"""A report, and its progress, for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from kernelscope_engine.base.words import count, printable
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
        lines += ["", *failure_lines(report, result)]
    if report.baseline is not None:
        lines += ["", *_since_the_baseline(report)]
    return "\n".join([*lines, "", report.stamp, report.summary])


def _since_the_baseline(report: Report) -> Iterator[str]:
    for name, status in report.regressions.items():
        yield f"REGRESSION  {printable(name)} passed in the baseline, and now: {status}"
    passed = list((report.baseline or {}).values()).count("pass")
    still = passed - len(report.regressions)
    yield f"Of the {count(passed, 'case')} that passed in the baseline, {still} still passed."


def failure_lines(report: Report, result: Result) -> Iterator[str]:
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
