"""Decodes the records that runtime.cl writes into events, in an order no device affects."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kernelscope.checks import Array
from kernelscope.device.launch import Size
from kernelscope.tracing.trace import Site

MOST_UNRECORDED_FAULTS = 1000
NO_BUFFER = "(no buffer)"
RECORD_HEAD = [
    ("offset", "i8"),
    ("item", "u4"),
    ("order", "u4"),
    ("phase", "u4"),
    ("site", "u4"),
    ("buffer", "i4"),
    ("stride", "u2"),
    ("outside", "u2"),
]


def record_dtype(sites: Sequence[Site]) -> np.dtype[Any]:
    widest = max((site.size for site in sites), default=1)
    return np.dtype([*RECORD_HEAD, ("raw", "u1", (-(-widest // 8) * 8,))])


class Tables(NamedTuple):
    events: Array
    watches: Array
    barriers: Array


def decode(
    records: Array,
    sites: Sequence[Site],
    buffer_names: Sequence[str],
    buffer_types: Mapping[str, np.dtype[Any]],
    global_size: Size,
    local_size: Size,
) -> Tables:
    """Each by work-group, barrier phase, work-item and program order."""
    group, lane = group_and_lane(records["item"], global_size, local_size)
    order = np.lexsort((records["order"], lane, records["phase"], group))
    records, group, lane = records[order], group[order], lane[order]

    def of_site(values: Sequence[object], dtype: str) -> Array:
        return np.array(values, dtype).take(records["site"])

    size = of_site([site.size for site in sites], "i4")
    kind = of_site([site.kind for site in sites], "U7")
    buffer = np.array([*buffer_names, NO_BUFFER])[records["buffer"]]
    lanes = of_site([site.lanes for site in sites], "i4")
    raw = np.where(np.arange(records["raw"].shape[1]) < size[:, None], records["raw"], 0)
    shared = {
        "item": records["item"].astype("i4"),
        "group": group,
        "lane": lane,
        "phase": records["phase"].astype("i4"),
        "order": records["order"].astype("i8"),
        "site": records["site"].astype("i4"),
        "iteration": repeats(records["item"].astype("i8") << 32 | records["site"]),
        "line": of_site([site.line for site in sites], "i4"),
        "size": size,
        "lanes": lanes,
        "raw": raw,
    }
    floats = {name: type_.itemsize for name, type_ in buffer_types.items() if type_.kind == "f"}
    float_bytes = np.array([*(floats.get(name, 0) for name in buffer_names), 0])
    values = _values(raw, records["site"], sites, float_bytes[records["buffer"]])
    only_events = {
        "buffer": buffer,
        "offset": records["offset"],
        "stride": np.where(records["stride"], records["stride"], size // np.maximum(lanes, 1)),
        "is_store": (kind == "store") | (kind == "atomic"),
        "out_of_bounds": records["outside"].astype(bool),
        "value": values[:, : _most_lanes(sites, watches=False)],
    }
    only_watches = {
        "name": of_site([site.name for site in sites], "U"),
        "value": values[:, : _most_lanes(sites, watches=True)],
    }
    only_barriers = {"fences": raw[:, 0], "path": records["offset"]}
    is_watch, is_barrier = kind == "watch", kind == "barrier"
    return Tables(
        _table(shared | only_events, ~(is_watch | is_barrier)),
        _table(shared | only_watches, is_watch),
        _table(shared | only_barriers, is_barrier),
    )


def group_and_lane(items: Array, global_size: Size, local_size: Size) -> tuple[Array, Array]:
    position = np.unravel_index(items.astype(np.intp), global_size, order="F")
    groups, lanes = zip(*map(np.divmod, position, local_size), strict=True)
    group_counts = tuple(g // n for g, n in zip(global_size, local_size, strict=True))
    return (
        np.asarray(np.ravel_multi_index(groups, group_counts, order="F"), "i4"),
        np.asarray(np.ravel_multi_index(lanes, local_size, order="F"), "i4"),
    )


def repeats(keys: Array) -> Array:
    """How often each key has come before."""
    order = np.argsort(keys, kind="stable")
    iterations = np.empty(len(keys), "i4")
    iterations[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return iterations


def _most_lanes(sites: Sequence[Site], watches: bool) -> int:
    return max([1, *(site.lanes for site in sites if (site.kind == "watch") == watches)])


def _values(raw: Array, site_numbers: Array, sites: Sequence[Site], float_bytes: Array) -> Array:
    """`float_bytes` is the width of the floats in each record's buffer, or 0."""
    values = np.full((len(raw), max([1, *(site.lanes for site in sites)])), np.nan)
    with np.errstate(invalid="ignore"):  # signalling NaNs
        for number, site in enumerate(sites):
            if site.element is None:
                continue
            rows = np.flatnonzero(site_numbers == number)
            lanes = np.ascontiguousarray(raw[rows, : site.size]).view(site.element)
            values[rows, : site.lanes] = lanes
            # Floats travel as their bits in block accesses, and halves without cl_khr_fp16.
            if site.element in ("uint16", "uint32"):
                are_bits = float_bytes[rows] == lanes.itemsize
                values[rows[are_bits], : site.lanes] = lanes[are_bits].view(f"f{lanes.itemsize}")
    return values


def _table(columns: dict[str, Array], rows: Array) -> Array:
    fields = [(name, column.dtype, column.shape[1:]) for name, column in columns.items()]
    table = np.empty(np.count_nonzero(rows), fields)
    for name, column in columns.items():
        table[name] = column[rows]
    return table
