"""The four ways to step through any recording. Action i is taken to show moment i."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from math import prod

from kernelscope_engine.base.words import count, listing
from kernelscope_engine.scene.model import Step, Track
from kernelscope_engine.scene.moments import Moment
from kernelscope_engine.tracing.analysis.cost import BANK_BYTES, SEGMENT_BYTES
from kernelscope_engine.tracing.trace import Trace, id_text


def bank_turns(together: Sequence[Moment], trace: Trace, banks: int) -> int:
    """The most words that these ask of one bank; 0 unless they touch local memory."""
    memory = trace.memories.get(together[0].buffer)
    if not memory or memory.space != "local":
        return 0
    words = {offset // BANK_BYTES for each in together for offset in each.lane_offsets}
    return max(Counter(word % banks for word in words).values())


class Tracks:
    def __init__(self, trace: Trace, moments: Sequence[Moment], banks: int = 0) -> None:
        """With `banks`, the captions in lock-step count bank conflicts."""
        self._trace, self._moments, self._banks = trace, moments, banks
        self._local = {name for name, each in trace.memories.items() if each.space == "local"}
        self._group_size = prod(trace.local_size)
        self._item_name = cache(lambda item: f"Work-item {id_text(item, trace.global_size)}")
        self._group_id = cache(lambda group: id_text(group, trace.launch.group_grid))

    def all_four(self, captions: Sequence[str], width: int) -> list[Track]:
        return [self.by_access(captions), self.lock_step(width), self.by_item(), self.by_group()]

    def by_access(self, captions: Sequence[str]) -> Track:
        steps = [
            Step((index,), self._item_name(moment.item), caption)
            for index, (moment, caption) in enumerate(zip(self._moments, captions, strict=True))
        ]
        return Track("Access", "One load, store or register change at a time", steps)

    def lock_step(self, width: int) -> Track:
        steps = []
        for members in self._split(lambda each: (each.group, each.phase, each.lane // width)):
            first = self._moments[members[0]]
            number = first.lane // width
            who = f"Sub-group {number} of group {self._group_id(first.group)}"
            size = min(width, self._group_size - number * width)
            for together in self._in_lock_step(members):
                steps.append(Step(together, who, self._lock_step_caption(together, size)))
        return Track("Lock-step", f"{width} work-items run each line together", steps)

    def by_item(self) -> Track:
        steps = [
            Step(members, self._item_name(self._moments[members[0]].item), self._work(members))
            for members in self._split(lambda each: (each.phase, each.item))
        ]
        return Track("Item", "All that one work-item does", steps)

    def by_group(self) -> Track:
        steps = []
        for members in self._split(lambda each: each.group):
            busy = len({self._moments[index].item for index in members})
            idle = self._group_size - busy
            team = f"{count(busy, 'busy work-item')}" + (f" and {idle} idle" if idle else "")
            who = f"Work-group {self._group_id(self._moments[members[0]].group)}"
            steps.append(Step(members, who, f"has {team}, and {self._work(members)}"))
        return Track("Group", "All that one work-group does", steps)

    def in_rounds(self, name: str, meaning: str, ends: Mapping[int, str]) -> Track:
        """Steps that each close with one of the moments in `ends`, which has their captions."""
        stops = sorted(ends)
        steps = [
            Step(range(before + 1, last + 1), self._item_name(self._moments[last].item), ends[last])
            for before, last in pairwise([-1, *stops])
        ]
        return Track(name, meaning, steps)

    def _split(self, key: Callable[[Moment], Hashable]) -> list[list[int]]:
        parts: dict[Hashable, list[int]] = {}
        for index, moment in enumerate(self._moments):
            parts.setdefault(key(moment), []).append(index)
        return list(parts.values())

    def _in_lock_step(self, members: list[int]) -> Iterator[list[int]]:
        """After a branch, the work-items furthest up the source go first and the others wait."""
        queues: dict[int, list[int]] = {}
        for index in reversed(members):
            queues.setdefault(self._moments[index].lane, []).append(index)
        waiting = list(queues.values())[::-1]
        while waiting:
            sites = [self._moments[queue[-1]].site_number for queue in waiting]
            site = min(sites)
            yield [queue.pop() for queue, at in zip(waiting, sites, strict=True) if at == site]
            waiting = [queue for queue in waiting if queue]

    def _lock_step_caption(self, together: list[int], size: int) -> str:
        moments = [self._moments[index] for index in together]
        site = moments[0].site
        team = f"runs line {site.line} on {len(moments)} of its {count(size, 'work-item')}"
        if site.kind == "watch":
            return f"{team}; each sets its own {site.name}."
        if site.kind == "barrier":
            return f"{team}: a barrier, where each waits for the rest of its work-group."
        what = "an atomic update" if site.kind == "atomic" else f"a {site.kind}"
        what += f" of {count(max(site.lanes, 1) * len(moments), 'value')}"
        if turns := self._banks and bank_turns(moments, self._trace, self._banks):
            why = f"{turns} share one bank" if turns > 1 else "no two share a bank"
            return (
                f"{team}: {what} in {moments[0].buffer}; {why}, so it takes {count(turns, 'turn')}."
            )
        if moments[0].buffer in self._local:
            return f"{team}: {what} in {moments[0].buffer}, which is local memory."
        segments = {offset // SEGMENT_BYTES for each in moments for offset in each.lane_offsets}
        return (
            f"{team}: {what} that touches "
            f"{count(len(segments), 'segment')} of {SEGMENT_BYTES} bytes in {moments[0].buffer}."
        )

    def _work(self, members: list[int]) -> str:
        sites = [self._moments[index].site for index in members]
        parts = []
        for kind, verb in (("load", "reads"), ("store", "writes"), ("atomic", "updates")):
            if lanes := [max(site.lanes, 1) for site in sites if site.kind == kind]:
                parts.append(f"{verb} {count(sum(lanes), 'value')} in {count(len(lanes), kind)}")
        return f"{listing(parts or ['touches no memory'])}."
