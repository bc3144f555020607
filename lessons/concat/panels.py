"""Inputs and output in rows of 16, the work-groups, and one sub-group's registers."""

from typing import Any, NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import count, labels
from kernelscope_engine.scene.model import Board, Field, Panel, Role
from kernelscope_engine.scene.moments import lane_elements
from kernelscope_engine.tracing.trace import Trace
from lessons.concat.experiment import Experiment
from lessons.concat.paths import ROLES, Group, paths_of
from ops.lanes.concat import LANES, PER_GROUP

HEAD_ROW, COMPONENTS = 0, PER_GROUP // LANES


class Panels(NamedTuple):
    inputs: list[Panel]
    output: Panel
    registers: Panel  # a block for each work-group
    groups: Panel  # a row for each


def add_panels(board: Board, e: Experiment) -> Panels:
    inputs = [
        board.add(_flat(f"Input {index}", "src", x, _by_path(trace), note=count(x.size, "element")))
        for index, (x, trace) in enumerate(zip(e.xs, e.traces, strict=True))
    ]
    lanes = labels(range(LANES))
    look: dict[str, Any] = {"note": "a row for every 16", "column_labels": lanes}
    output = board.add(_flat("Output", "dst", e.run.output, None, **look))
    names = [_name(group, e.settings.batch > 1) for group in e.groups]
    shape = (len(names), 1 + COMPONENTS, LANES)
    registers = Panel(
        kind="lanes",
        title="Registers",
        note="a column for each lane",
        weight=shape[1] / 10,
        values=np.full(shape, np.nan),
        roles=np.full(shape, Role.EMPTY),
        block_labels=[f"input {each.input}, group {each.g}" for each in e.groups],
        row_labels=["head", *(f"j={j}" for j in range(COMPONENTS))],
        column_labels=lanes,
        rules=(shape[1], 0),
        rules_from=(1, 0),
        hover={Role.DATA: "Lane {column}, {row}: {value}\n{block}"},
    )
    roles = np.full((1, len(names), LANES), Role.IDLE)
    first = 0
    for trace in e.traces:
        roles[0, first + trace.events["group"], trace.events["lane"]] = Role.EMPTY
        first += trace.group_count
    about = "Lane {column} of work-group {row}"
    groups = Panel(
        title="Work-groups",
        note="input.group, and its 16 lanes",
        weight=len(names) / 14,
        values=np.full(roles.shape, np.nan),
        roles=roles,
        row_labels=names,
        column_labels=lanes,
        hover={Role.DATA: about, Role.IDLE: f"{about}\nIdle: no element is left for it."},
    )
    return Panels(inputs, output, board.add(registers), board.add(groups))


def _name(group: Group, with_batch: bool) -> str:
    return f"{group.input}.{group.g}" + (f" n{group.batch_item}" if with_batch else "")


def _by_path(trace: Trace) -> Array:
    """For each input element, the role of the path that loaded it."""
    roles = np.full(trace.before["src"].size, Role.DATA)
    paths, is_load = paths_of(trace), ~trace.events["is_store"]
    for path, role in ROLES.items():
        elements = lane_elements(
            trace.events[is_load & (paths == path)], trace.before["src"].itemsize
        )
        roles[elements[elements >= 0]] = role
    return roles


def _flat(title: str, name: str, tensor: Array, roles: Array | None, **look: Any) -> Panel:
    """With no roles it is empty, and only the recorded stores fill it."""
    elements = np.arange(tensor.size + -tensor.size % LANES).reshape(1, -1, LANES)
    values = elements * np.nan if roles is None else np.resize(tensor, elements.shape)
    inside = np.resize(Role.EMPTY if roles is None else roles, elements.shape)
    return Panel(
        title=title,
        weight=elements.shape[1] / 10,
        values=values,
        roles=np.where(elements < tensor.size, inside, Role.ABSENT),
        row_labels=[f"{start:3}" for start in elements[0, :, 0]],
        addresses=elements,
        element_bytes=tensor.itemsize,
        hover={
            Role.DATA: f"{name}[{{i}}] = {{value}}\n{{i}} = 16·{{r}} + {{c}}\n"
            f"byte {{i}}·{tensor.itemsize} = {{address}}"
        },
        fields={
            "i": Field("cell", elements),
            "r": Field("row", np.arange(elements.shape[1])),
            "c": Field("column", np.arange(LANES)),
        },
        **look,
    )
