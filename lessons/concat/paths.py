"""Which path each access and each work-group of concat took, read from the recording."""

from dataclasses import dataclass

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.scene.facts import segments_touched
from kernelscope_engine.scene.model import Role
from kernelscope_engine.tracing.trace import Trace
from ops.lanes.concat import PER_GROUP

HEAD, BLOCK, TAIL = PATHS = ("head", "block", "tail")
ROLES = {HEAD: Role.HEAD, BLOCK: Role.BLOCK, TAIL: Role.TAIL}


def paths_of(trace: Trace) -> Array:
    """Per event. The kernel names each load after its path, and a store follows its load."""
    events = trace.events
    names = np.array([site.name for site in trace.sites])[events["site"]]
    last_load = np.maximum.accumulate(np.where(events["is_store"], 0, np.arange(len(events))))
    return np.asarray(names[last_load])


def stored_by_path(trace: Trace) -> dict[str, int]:
    """Elements."""
    paths, lanes = paths_of(trace), trace.events["lanes"] * trace.events["is_store"]
    return {path: int(lanes[paths == path].sum()) for path in PATHS}


@dataclass(frozen=True)
class Group:
    input: int
    number: int  # in its launch
    g: int
    batch_item: int
    first: int  # the input element that it starts at, after any head
    first_stored: int  # and the output element that this goes to
    stored: dict[str, int]  # elements, on the paths that it took
    busy_lanes: int
    segments: tuple[int, int]  # read, and written
    reads_blocks: bool

    @property
    def a(self) -> int:
        return self.first % PER_GROUP


def groups_of(index: int, trace: Trace) -> list[Group]:
    paths, groups = paths_of(trace), []
    for number in trace.groups.tolist():
        is_own = trace.events["group"] == number
        events, own_paths = trace.events[is_own], paths[is_own]
        loads, stores = events[~events["is_store"]], events[events["is_store"]]
        store_paths = own_paths[events["is_store"]]
        stored = {path: int(stores["lanes"][store_paths == path].sum()) for path in PATHS}
        past_head = stores["offset"][store_paths != HEAD]
        batch_item, g = divmod(number, trace.launch.group_grid[0])
        groups.append(
            Group(
                input=index,
                number=number,
                g=g,
                batch_item=batch_item,
                first=int(trace.watches["value"][trace.watches["group"] == number][0, 0]),
                first_stored=int(past_head.min(initial=2**31)) // trace.before["dst"].itemsize,
                stored={path: amount for path, amount in stored.items() if amount},
                busy_lanes=len(np.unique(events["lane"])),
                segments=(len(segments_touched(loads)), len(segments_touched(stores))),
                reads_blocks=bool((loads["lanes"] > 1).any()),
            )
        )
    return groups
