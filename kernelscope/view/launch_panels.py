"""Panels that any recording can have: its work-items, and their registers."""

from collections.abc import Collection, Sequence

import numpy as np

from kernelscope.tracing.log import group_and_lane
from kernelscope.tracing.trace import Trace, id_text
from kernelscope.view.moments import Moment
from kernelscope.view.scene import Board, Field, Mark, Outline, Panel, Role, Write
from kernelscope.words import times


class WorkItems:
    """The whole launch, ruled into work-groups. A work-item that logged nothing is idle."""

    def __init__(self, board: Board, trace: Trace, moments: Sequence[Moment]) -> None:
        width, height, depth = (*trace.global_size, 1, 1)[:3]
        items = np.arange(width * height * depth)
        group, lane = group_and_lane(items, trace.global_size, trace.local_size)
        self._last = {moment.item: moment.order for moment in moments}
        roles = np.where(np.isin(group, trace.groups), Role.IDLE, Role.UNRECORDED)
        roles[list(self._last)] = Role.EMPTY
        name = "{column}" if len(trace.global_size) == 1 else "({column}, {y}, {z})"
        about = f"Work-item {name}\nnumber {{lane}} in work-group {{group}}"
        self.panel = board.add(
            Panel(
                title="Work-items",
                note=f"groups of {times(trace.local_size)}",
                weight=0.22,
                values=np.full((depth, height, width), np.nan),
                roles=roles.reshape(depth, height, width),
                block_labels=[f"z = {z}" for z in range(depth)] if depth > 1 else (),
                row_labels=[str(y) for y in range(height)] if height > 1 else (),
                column_labels=[str(x) for x in range(width)],
                rules=((*trace.local_size, 1)[1], trace.local_size[0]),
                hover={
                    Role.DATA: about,
                    Role.IDLE: about + "\nIdle: work-groups are whole, and it lies past the edge.",
                    Role.UNRECORDED: about + "\nIt ran, but its work-group was not recorded.",
                },
                fields={
                    "y": Field("row", np.arange(height)),
                    "z": Field("block", np.arange(depth)),
                    "group": Field("cell", group),
                    "lane": Field("cell", lane),
                },
            )
        )

    def mark(self, moment: Moment) -> Mark:
        return Mark(Outline.RUNNING, self.panel.first + moment.item)

    def writes(self, moment: Moment) -> list[Write]:
        finishes = self._last[moment.item] == moment.order
        return [Write(self.panel.first + moment.item, np.nan, Role.DONE)] if finishes else []


class Registers:
    """A row for each variable that is loaded or watched, and a block for each busy work-item."""

    def __init__(
        self,
        board: Board,
        trace: Trace,
        moments: Sequence[Moment],
        scale: tuple[float, float],
        hidden: Collection[str] = (),
    ) -> None:
        widths: dict[str, int] = {}
        for number in sorted({moment.site_number for moment in moments}):
            site = trace.sites[number]
            if site.kind != "store" and site.name not in hidden:
                widths[site.name] = max(widths.get(site.name, 0), site.lanes)
        self._rows = {name: row for row, name in enumerate(widths)}
        items = dict.fromkeys(moment.item for moment in moments)
        self.owners = {item: block for block, item in enumerate(items)}
        lanes = np.arange(max(widths.values(), default=1))
        roles = np.where(lanes < np.array([*widths.values()])[:, None], Role.EMPTY, Role.ABSENT)
        shape = (len(items), *roles.shape)
        self.panel = board.add(
            Panel(
                kind="lanes",
                title="Registers",
                weight=0.22,
                values=np.full(shape, np.nan),
                roles=np.broadcast_to(roles, shape),
                scale=scale,
                block_labels=[f"item {id_text(item, trace.global_size)}" for item in items],
                row_labels=list(widths),
                column_labels=[str(lane) for lane in lanes],
                hover={Role.DATA: "Vector lane {column} of {row}\nprivate to work-{block}"},
            )
        )

    def cells(self, moment: Moment) -> range:
        first = self.panel.cell(self.owners[moment.item], self._rows[moment.site.name], 0)
        return range(first, first + len(moment.values))
