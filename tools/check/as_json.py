"""A report for programs."""

import json
import math
from dataclasses import asdict

from kernelscope_engine.base import release
from tools.check.report import Report, Result

VERSION = 1


def as_json(report: Report) -> str:
    device = report.device
    described = {
        "name": device.name,
        "platform": device.platform,
        "kind": device.kind,
        "version": device.version,
        "max_group_size": device.max_group_size,
        "max_group_shape": device.max_group_shape,
        "local_memory_bytes": device.local_memory_bytes,
        "max_buffer_bytes": device.max_buffer_bytes,
        "extensions": sorted(device.extensions),
    }
    whole = {
        "version": VERSION,
        "release": release.VERSION,
        "date": report.date,
        "device": described,
        "seconds": round(report.seconds, 2),
        "cases": [_case(report, result) for result in report.results],
    }
    if report.baseline is not None:
        whole["regressions"] = [{"name": n, "status": s} for n, s in report.regressions.items()]
    return json.dumps(whole, indent=2, allow_nan=False)


def _case(report: Report, result: Result) -> dict[str, object]:
    case = result.case
    fields: dict[str, object] = {
        "name": case.name,
        "kernel": case.kernel,
        "dtype": case.dtype,
        "form": case.form.name if case.form else None,
        "recorded": case.recorded,
        "status": result.status,
    }
    if result.status != "pass":
        fields["reason"] = result.reason
    if result.status == "fail":
        fields |= {
            "call": result.call,
            "wrong_count": result.wrong_count,
            "first_wrong": [
                {key: _spelled(value) for key, value in asdict(wrong).items()}
                for wrong in result.first_wrong
            ],
            "log": result.log,
            "command": report.command(case),
            "link": f"/device{report.query(case)}",
        }
    return fields


def _spelled(value: object) -> object:
    """JSON has no number for NaN or an infinity, so they become "NaN" and "Infinity"."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
