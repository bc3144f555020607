"""The checks that failed on the device: indices, private values and divisors."""

import re
from typing import Any

import numpy as np

from kernelscope_engine.base.words import count
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.sites import Site
from kernelscope_engine.tracing.trace import Finding, FindingKind, Trace


def failed_checks(trace: Trace) -> list[Finding]:
    """One of each kind for a line and a variable."""
    asides = trace.asides
    failures = asides[np.array([site.is_check for site in trace.sites], bool)[asides["site"]]]
    failures = failures[np.lexsort((failures["item"], failures["site"]))]
    found: dict[tuple[str, str, int, str], Finding] = {}
    for row in failures[np.unique(failures["site"], return_index=True)[1]]:
        each = _finding(trace, row)
        found.setdefault((each.kind, each.file, each.line, each.buffer), each)
    return list(found.values())


def _finding(trace: Trace, row: np.void) -> Finding:
    site, total = say.site_of(trace, row), int(trace.tallies[row["site"]])
    kind: FindingKind = "out_of_bounds"
    steps: tuple[tuple[int, int], ...] = ()
    if site.kind == "divisor":
        text = f"{say.who(trace, row)} divides a whole number by {site.name}, which is 0"
        return say.at_site(site, "division_by_zero", "", text + say.and_others(total, "divisions"))
    if site.kind == "assertion":
        text = f"{say.who(trace, row)} fails assert({site.name})"
        return say.at_site(site, "assertion", "", text + say.and_others(total, "failures"))
    if site.bounds:
        name, what = re.findall(r"[^\W\d]\w*", site.name)[0], _stray_index(site, row)
        if (event := _checked_event(trace, row)) is not None:
            name, steps = str(event["buffer"]), ((int(event["item"]), int(event["order"])),)
    else:
        memory = trace.privates[row["buffer"]]
        name, what = memory.name, say.element(memory, row["offset"])
        if row["outside"]:
            what += f", but {say.extent(memory)}"
        else:
            field = _field_at(memory.dtype, row["offset"] % memory.dtype.itemsize)
            kind = "uninitialized"
            what = f"{what if memory.shape else name}{field} before it has a value"
    text = f"{say.does(trace, row)} {what}{say.and_others(total)}"
    return say.at_site(site, kind, name, text, steps)


def _field_at(struct: np.dtype[Any], offset: int) -> str:
    for name, (dtype, start, *_) in (struct.fields or {}).items():
        if start <= offset < start + dtype.itemsize:
            index, within = divmod(offset - start, dtype.base.itemsize)
            indices = "".join(f"[{each}]" for each in np.unravel_index(index, dtype.shape))
            return f".{name}{indices}{_field_at(dtype.base, within)}"
    return ""


def _stray_index(site: Site, row: np.void) -> str:
    indices = np.frombuffer(row["raw"][: site.size].tobytes(), np.int64).tolist()
    *before, last = site.name.split("\0")
    parts = [f"{text}{index}" for text, index in zip(before, indices, strict=True)]
    axis = next(n for n, length in enumerate(site.bounds) if not 0 <= indices[n] < length)
    array = "".join([*parts[:axis], before[axis]]).rstrip("[ ")
    has_rows = site.name.split("\0")[axis + 1].replace(" ", "").startswith("][")
    length = count(site.bounds[axis], "row" if has_rows else "element")
    return f"{''.join(parts)}{last}, but {array} has {length}"


def _checked_event(trace: Trace, check: np.void) -> np.void | None:
    """The access that came of it: the next of its line, kind and space."""
    site = say.site_of(trace, check)
    wanted = site.file, site.line, site.kind, site.space
    numbers = [n for n, s in enumerate(trace.sites) if (s.file, s.line, s.kind, s.space) == wanted]
    own = trace.events[trace.events["item"] == check["item"]]
    later = own[(own["order"] >= check["order"]) & np.isin(own["site"], numbers)]
    return next(iter(later), None)
