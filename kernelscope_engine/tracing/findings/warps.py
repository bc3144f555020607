"""Shuffles, votes and __syncwarp whose mask is not the lanes that come."""

from collections.abc import Iterator
from math import prod

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.tracing.cost.requests import requests_across, requests_of
from kernelscope_engine.tracing.findings import sentences as say
from kernelscope_engine.tracing.findings.ordering import asides_of
from kernelscope_engine.tracing.sites import WARP_SIZE
from kernelscope_engine.tracing.spans import numbered
from kernelscope_engine.tracing.trace import Finding, FindingKind, Trace


def wrong_masks(trace: Trace) -> Iterator[Finding]:
    """A mask may name lanes that do not exist, or that have nothing more to do."""
    if not len(rows := asides_of(trace, "meeting")):
        return
    mask, present = _mask_and_present(rows)
    own, requests = 1 << rows["lane"].astype("i8") % WARP_SIZE, requests_of(rows, WARP_SIZE)
    here, agreeing = (
        np.bincount(n, own).astype("i8")[n] for n in (requests, numbered(requests, mask))
    )
    if (split := mask & agreeing & ~present).any():
        raise _refusal(trace, rows[split != 0][0], "keep a warp's lanes together at this call")
    elsewhere = _busy_elsewhere(trace, rows, mask & ~present & ~here)
    for lanes, fault in (
        (own & ~mask, "leaves out its own lane, {}"),
        (mask & here & ~agreeing, "names lane {}, which gives another mask"),
        (elsewhere, "names lane {}, which goes on without making the call"),
    ):
        for at in _first_on_each_line(trace, rows, lanes != 0):
            text = f"with the mask {mask[at]:#010x}, which {fault.format(_lowest(lanes[at]))}"
            yield _finding(trace, "warp_mask", rows[at], f"{text}; CUDA leaves that undefined")


def absent_sources(trace: Trace) -> Iterator[Finding]:
    """Only notes, since a right kernel may take such a value and drop it."""
    rows = asides_of(trace, "meeting")
    sources, (_, present) = rows["offset"], _mask_and_present(rows)
    for at in _first_on_each_line(trace, rows, (sources >= 0) & (present >> sources & 1 == 0)):
        text = (
            f"to read lane {sources[at]}, which takes no part; it gets 0 here, but CUDA leaves "
            "the value undefined, so no result may depend on it"
        )
        yield _finding(trace, "absent_lane", rows[at], text)


def _mask_and_present(rows: Array) -> Array:
    return np.ascontiguousarray(rows["raw"][:, :8]).view("u4").T.astype("i8")


def _busy_elsewhere(trace: Trace, rows: Array, missing: Array) -> Array:
    """Those of each row's missing lanes that have a step after it."""
    if not missing.any():
        return missing
    tables = rows, trace.events, trace.barriers
    times = requests_across(tables, WARP_SIZE)
    warps = -(-prod(trace.local_size) // WARP_SIZE)
    last = np.full((len(trace.groups), warps * WARP_SIZE), -1)
    for table, when in zip(tables, times, strict=True):
        kept = np.isin(table["group"], trace.groups)
        groups = np.searchsorted(trace.groups, table["group"][kept])
        np.maximum.at(last, (groups, table["lane"][kept]), when[kept])
    groups, firsts = np.searchsorted(trace.groups, rows["group"]), rows["lane"] & -WARP_SIZE
    busy = missing & sum((last[groups, firsts + n] > times[0]) << n for n in range(WARP_SIZE))
    if busy.any():
        _refuse_two_branches(trace, rows, missing, int(np.flatnonzero(busy)[0]))
    return np.asarray(busy)


def _refuse_two_branches(trace: Trace, rows: Array, missing: Array, at: int) -> None:
    """NVIDIA's GPUs pair up calls in the two sides of a branch, but sub-groups cannot."""
    row, (mask, _) = rows[at], _mask_and_present(rows)
    names = np.array([site.name for site in trace.sites])[rows["site"]]
    lane = (row["lane"] & -WARP_SIZE) + _lowest(missing[at])
    is_partner = (rows["group"] == row["group"]) & (rows["lane"] == lane) & (mask == mask[at])
    is_partner &= (names == names[at]) & (missing >> row["lane"] % WARP_SIZE & 1 == 1)
    if is_partner.any():
        there = say.line_seen_from(say.site_of(trace, rows[is_partner][0]), say.site_of(trace, row))
        raise _refusal(trace, row, f"pair this call with the one on {there}, in another branch")


def _refusal(trace: Trace, row: np.void, what: str) -> InputError:
    site = say.site_of(trace, row)
    return InputError(
        f"{site.file} line {site.line}: {trace.device} cannot {what}; call {site.name} once, "
        "outside any branch, or choose an NVIDIA GPU."
    )


def _first_on_each_line(trace: Trace, rows: Array, is_faulty: Array) -> list[int]:
    faulty = np.flatnonzero(is_faulty)
    firsts = np.unique(say.line_numbers(trace)[rows["site"][faulty]], return_index=True)[1]
    return list(faulty[firsts])


def _lowest(lanes: np.integer) -> int:
    return int(lanes & -lanes).bit_length() - 1


def _finding(trace: Trace, kind: FindingKind, row: np.void, text: str) -> Finding:
    call = f"{say.who(trace, row)} calls {say.site_of(trace, row).name}"
    return say.finding(trace, kind, f"{call} {text}", row)
