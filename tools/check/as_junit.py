"""A report as the JUnit XML that CI servers show."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kernelscope_engine.base.release import VERSION as RELEASE
from tools.check.as_text import failure_lines
from tools.check.report import Report

VERSION = 1
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_junit(report: Report) -> bytes:
    """A case that the baseline passed is a failure, however it stopped passing."""
    root, seconds = Element("testsuites"), f"{report.seconds:.2f}"
    suite = SubElement(root, "testsuite", name="kernelscope check", timestamp=report.date)
    properties = SubElement(suite, "properties")
    for name, value in {"version": VERSION, "release": RELEASE, "device": report.device}.items():
        SubElement(properties, "property", name=name, value=str(value))
    lost = report.regressions
    for result in report.results:
        case = SubElement(suite, "testcase", classname=result.case.kernel, name=result.case.name)
        if (regression := lost.pop(result.case.name, None)) or result.status == "fail":
            failure = SubElement(case, "failure", message=result.reason)
            is_wrong = result.status == "fail"
            failure.text = "\n".join(failure_lines(report, result)) if is_wrong else None
            failure.set("type", "regression" if regression else "fail")
        elif result.status == "unsupported":
            SubElement(case, "skipped", message=result.reason)
    for name in lost:
        case = SubElement(suite, "testcase", classname="baseline", name=name)
        SubElement(case, "failure", message="There is no such case now.", type="regression")
    tags = {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}
    totals = {name: str(len(suite.findall(tag))) for name, tag in tags.items()}
    for each in (root, suite):
        each.attrib |= {**totals, "errors": "0", "time": seconds}
    indent(root)
    return _NOT_IN_XML.sub("?", tostring(root, "unicode", xml_declaration=True)).encode()
