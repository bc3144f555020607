"""Decodes the records that runtime.cl writes into events, in an order no device affects."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.device.launch import Size
from kernelscope_engine.tracing.sites import Site
from kernelscope_engine.tracing.spans import repeats, sort_key

MOST_UNRECORDED_FAULTS = 1000
_ROWS_AT_ONCE = 1 << 13  # so that they stay in the cache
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


def record_dtype(sites: Sequence[Site], trail_words: int) -> np.dtype[Any]:
    widest = max([1, *(site.size for site in sites)])
    raw = ("raw", "u1", (-(-widest // 8) * 8,))
    return np.dtype([*RECORD_HEAD, ("trail", "u4", (trail_words,)), raw])


class Tables(NamedTuple):
    events: Array
    watches: Array
    barriers: Array
    asides: Array


def decode(
    records: Array,
    sites: Sequence[Site],
    buffer_names: Sequence[str],
    buffer_types: Mapping[str, np.dtype[Any]],
    global_size: Size,
    local_size: Size,
) -> Tables:
    """Each by work-group, barrier phase, work-item and program order; but asides as they came."""
    group, lane = group_and_lane(records["item"], global_size, local_size)
    floats = {name: type_.itemsize for name, type_ in buffer_types.items() if type_.kind == "f"}
    float_bytes = np.array([*(floats.get(name, 0) for name in buffer_names), 0])
    names = np.array([*buffer_names, NO_BUFFER])
    homes = np.array([Tables._fields.index(site.table) for site in sites], "i1")[records["site"]]
    tables = []
    for number, name in enumerate(Tables._fields):
        rows = np.flatnonzero(homes == number)
        if name != "asides":  # a work-item's own records are in order already
            key = sort_key(group[rows], records["phase"][rows], lane[rows])
            rows = rows[np.argsort(key, kind="stable")]
        own = records.take(rows)
        columns = {
            "item": own["item"].view("i4"),
            "group": group[rows],
            "lane": lane[rows],
            "phase": own["phase"].view("i4"),
            "order": own["order"].astype("i8"),
            "site": own["site"].view("i4"),
            "trail": own["trail"],
        }
        if name == "barriers":
            tables.append(_table(columns | {"fences": own["raw"][:, 0]}))
        elif name == "asides":
            tables.append(
                _table(columns | {n: own[n] for n in ("buffer", "offset", "outside", "raw")})
            )
        else:
            columns |= _value_columns(own, sites, name)
            if name == "watches":
                columns["name"] = np.array([site.name for site in sites], "U").take(own["site"])
                columns["source"] = own["offset"]
            else:
                lane_bytes = columns["size"] // np.maximum(columns["lanes"], 1)
                columns |= {
                    "buffer": names[own["buffer"]],
                    "offset": own["offset"],
                    "stride": np.where(own["stride"], own["stride"], lane_bytes),
                    "is_store": np.array([s.kind != "load" for s in sites], bool)[own["site"]],
                    "out_of_bounds": own["outside"].astype(bool),
                }
            tables.append(_table(columns))
            _fill_values(tables[-1], own, sites, float_bytes)
    return Tables(*tables)


def _value_columns(records: Array, sites: Sequence[Site], table: str) -> dict[str, Array]:
    def of_site(name: str) -> Array:
        return np.array([getattr(site, name) for site in sites], "i4").take(records["site"])

    size, raw = of_site("size"), records["raw"]
    for length in {site.size for site in sites}:  # the rest is whatever the log held before
        raw[size == length, length:] = 0
    widest = max([1, *(site.lanes for site in sites if site.table == table)])
    return {
        "iteration": repeats(records["item"].astype("i8") << 32 | records["site"]),
        "line": of_site("line"),
        "size": size,
        "lanes": of_site("lanes"),
        "raw": raw,
        "value": np.broadcast_to(np.nan, (len(records), widest)),
    }


def group_and_lane(items: Array, global_size: Size, local_size: Size) -> tuple[Array, Array]:
    position = np.unravel_index(items.astype(np.intp), global_size, order="F")
    groups, lanes = zip(*map(np.divmod, position, local_size), strict=True)
    group_counts = tuple(g // n for g, n in zip(global_size, local_size, strict=True))
    return (
        np.asarray(np.ravel_multi_index(groups, group_counts, order="F"), "i4"),
        np.asarray(np.ravel_multi_index(lanes, local_size, order="F"), "i4"),
    )


def _fill_values(table: Array, records: Array, sites: Sequence[Site], float_bytes: Array) -> None:
    """`float_bytes` is the width of the floats in each buffer, or 0."""
    values, types = table["value"], [(site.element, site.size) for site in sites]
    for element, size in set(types):
        if element is None:
            continue
        is_alike = np.array([each == (element, size) for each in types])
        alike = np.flatnonzero(is_alike[records["site"]])
        for start in range(0, len(alike), _ROWS_AT_ONCE):
            rows = alike[start : start + _ROWS_AT_ONCE]
            lanes = np.ascontiguousarray(records["raw"][rows, :size]).view(element)
            with np.errstate(invalid="ignore"):  # signalling NaNs
                values[rows, : lanes.shape[1]] = lanes
                # Floats travel as their bits in block accesses, and halves without cl_khr_fp16.
                if element in ("uint16", "uint32"):
                    are_bits = float_bytes[records["buffer"][rows]] == lanes.itemsize
                    floats = lanes[are_bits].view(f"f{lanes.itemsize}")
                    values[rows[are_bits], : lanes.shape[1]] = floats


def _table(columns: dict[str, Array]) -> Array:
    fields = [(name, column.dtype, column.shape[1:]) for name, column in columns.items()]
    table = np.empty(len(columns["item"]), fields)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for name, column in columns.items():
            table[name][rows] = column[rows]
    return table
