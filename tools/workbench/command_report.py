"""What `kernelscope trace` found, for a terminal and for programs."""

import json
import math
from dataclasses import asdict, dataclass

import numpy as np

from kernelscope_engine.base import release
from kernelscope_engine.base.errors import DeviceError, InputError
from kernelscope_engine.base.words import count, number, times
from kernelscope_engine.scene.remarks import LABELS, headline
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.trace import Comparison, Finding, Trace
from tools.workbench import costs
from tools.workbench.awkward import Search
from tools.workbench.timing import Timed, duration, fine_print

VERSION = 1


@dataclass(frozen=True)
class Report:
    trace: Trace
    model: Profile | None  # if the costs are wanted
    search: Search | None
    timed: Timed | None

    @property
    def is_good(self) -> bool:
        is_awkward = self.search and self.search.failure
        return not (self.trace.findings or is_awkward or (self.timed and not self.timed.is_sound))


def as_text(report: Report) -> str:
    trace, timed = report.trace, report.timed
    launch = f"{times(trace.global_size)} work-items in groups of {times(trace.local_size)}"
    if trace.program.language == "cuda":
        launch = f"grid {times(trace.launch.group_grid)}, block {times(trace.local_size)}"
    recorded = f"{count(len(trace.events), 'access', 'accesses')} recorded on {trace.device}"
    lines = [f"{trace.kernel}: {launch}, {recorded}"]
    lines += (f"{_summary(each)}." for each in trace.comparisons)
    lines += (f"{LABELS[each.kind]}: {each.message}" for each in [*trace.findings, *trace.notes])
    lines.append(f"{headline(trace)}.")
    if report.search:
        lines += ["", f"{report.search.headline}.", *report.search.details]
    if timed and timed.is_sound:
        checked = "It matches NumPy" if timed.status == "right" else "Its result was not checked"
        lines += ["", f"Time: {duration(timed.median)}, {timed.rate}; {timed.spread}."]
        lines.append(f"{checked} at that size. {fine_print([trace.program])}")
    elif timed:
        lines += ["", f"No time{', since it is wrong' * (timed.status == 'wrong')}. {timed.reason}"]
    if report.model:
        lines += ["", costs.as_text(trace, report.model)]
    return "\n".join(lines)


def _summary(each: Comparison) -> str:
    size, largest = each.wrong.size, np.abs(each.difference).max()
    if not each.ok:
        return f"{each.name} differs from NumPy in {each.wrong.sum():,} of {count(size, 'element')}"
    within = f"within its tolerance (off by {number(largest, 2)} at most)"
    return f"{each.name} matches NumPy {within if largest else 'exactly'}"


def as_json(report: Report) -> str:
    trace, search, timed = report.trace, report.search, report.timed
    fields: dict[str, object] = {
        "kernel": trace.kernel,
        "language": trace.program.language,
        "device": str(trace.device),
        "global_size": trace.global_size,
        "local_size": trace.local_size,
        "accesses": len(trace.events),
        "findings": [_finding(each) for each in trace.findings],
        "notes": [_finding(each) for each in trace.notes],
        "comparisons": [_comparison(each) for each in trace.comparisons],
    }
    if report.model:
        fields["costs"] = [asdict(each) for each in trace.costs(report.model)]
    if search:
        failure = search.failure and {
            "sizes": search.failure.sizes,
            "reason": search.failure.reason,
        }
        skipped = [{"sizes": sizes, "reason": reason} for sizes, reason in search.skipped]
        tried = {"passed": search.passed, "skipped": skipped, "untried": search.untried}
        fields["awkward"] = {"failure": failure, **tried}
    if timed:
        measured: dict[str, object] = {}
        if timed.is_sound:
            low, median, high = timed.quartiles
            measured = {
                "seconds": median,
                "spread": [low, high],
                "runs": len(timed.seconds),
                "bytes": timed.nbytes,
            }
        fields["time"] = {"status": timed.status, "reason": timed.reason, **measured}
    return _versioned(report.is_good, fields)


def error_as_json(error: InputError | DeviceError) -> str:
    return _versioned(False, {"error": str(error), "log": getattr(error, "log", "")})


def _versioned(is_good: bool, fields: dict[str, object]) -> str:
    whole = {"version": VERSION, "release": release.VERSION, "ok": is_good, **fields}
    return json.dumps(whole, indent=2, allow_nan=False, default=np.generic.item)


def _finding(each: Finding) -> dict[str, object]:
    return {name: getattr(each, name) for name in ("kind", "file", "line", "buffer", "message")}


def _comparison(each: Comparison) -> dict[str, object]:
    first = None
    if (index := each.first_wrong) is not None:
        first = {
            "index": index,
            "got": _number(each.device[index]),
            "expected": _number(each.numpy[index]),
            "allowed": 0 if each.tolerance is None else _number(each.tolerance[index]),
            "store": each.store and each.store._asdict(),
        }
    return {
        "name": each.name,
        "ok": each.ok,
        "wrong_count": each.wrong.sum(),
        "largest_difference": _number(abs(each.difference).max()),
        "first_wrong": first,
    }


def _number(value: np.generic) -> object:
    """JSON has no number for NaN or an infinity, so they become "NaN" and "Infinity"."""
    plain = value.item()
    return plain if math.isfinite(plain) else json.dumps(plain)
