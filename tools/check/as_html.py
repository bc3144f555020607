"""A report's tables for the page. Every text is escaped here: much of it is a driver's."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from tools.check.report import WORDS, WRONG_VALUE_HEADINGS, Report, Result, Status

STYLE = Path(__file__).with_name("tables.css")
_MARKS: dict[Status, str] = {"pass": "✓", "fail": "✗", "unsupported": "–"}


def legend(report: Report) -> str:
    chips = (
        f'<span class="chip {status}">{mark} {WORDS[status]}: {len(report.having(status))}</span>'
        for status, mark in _MARKS.items()
        if report.having(status)
    )
    return f'<div class="check-legend">{"".join(chips)}</div>'


def cases_table(report: Report) -> str:
    rows = [
        (escape(kernel), "".join(_chip(report, result) for result in results))
        for kernel, results in report.by_kernel.items()
    ]
    return _table("cases", rows)


def unsupported_table(report: Report) -> str:
    rows = [
        (escape(reason), _codes(names)) for reason, names in report.unsupported_by_reason.items()
    ]
    return _table("reasons", rows)


def wrong_values_table(result: Result) -> str:
    rows = [list(map(escape, wrong.cells)) for wrong in result.first_wrong]
    return _table("values", rows, WRONG_VALUE_HEADINGS)


def device_table(report: Report) -> str:
    facts = {"Name": str(report.device), **report.limits}
    rows = [(name, escape(value)) for name, value in facts.items()]
    return _table("limits", [*rows, ("Extensions", _codes(sorted(report.device.extensions)))])


def link(report: Report, result: Result) -> str:
    query = escape(report.query(result.case))
    return f'<a class="check-link" href="{query}" target="_blank">/device{query}</a>'


def _chip(report: Report, result: Result) -> str:
    case = result.case
    hint = escape(f"{case.name}: {WORDS[result.status]}. {result.reason}".strip())
    return (
        f'<a class="chip {result.status}" href="{escape(report.query(case))}" target="_blank" '
        f'title="{hint}">{_MARKS[result.status]} {escape(case.label)}</a>'
    )


def _codes(names: Iterable[str]) -> str:
    return " ".join(f"<code>{escape(name)}</code>" for name in names) or "none"


def _table(kind: str, rows: Iterable[Sequence[str]], headings: Sequence[str] = ()) -> str:
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    lines = [head] if head else []
    for first, *others in rows:
        lines.append(f'<th scope="row">{first}</th>' + "".join(f"<td>{c}</td>" for c in others))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="check {kind}">{body}</table>'
