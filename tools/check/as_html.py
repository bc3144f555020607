"""A report's tables for the page."""

from pathlib import Path

from kernelscope_engine.base.markup import render
from tools.check.report import WORDS, WRONG_VALUE_HEADINGS, Report, Result

STYLE = Path(__file__).with_name("tables.css")


def cases_table(report: Report) -> str:
    return render(__file__, "cases_table", report, WORDS)


def unsupported_table(report: Report) -> str:
    return render(__file__, "unsupported_table", report)


def wrong_values_table(result: Result) -> str:
    return render(__file__, "wrong_values_table", WRONG_VALUE_HEADINGS, result.first_wrong)


def device_table(report: Report) -> str:
    return render(__file__, "device_table", report)


def link(report: Report, result: Result) -> str:
    return render(__file__, "link", report.query(result.case))
