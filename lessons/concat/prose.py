"""The lesson's words, in Markdown, with the current run's numbers."""

from kernelscope_engine.base.words import count, listing
from kernelscope_engine.tracing.analysis.cost import SEGMENT_BYTES
from lessons.concat.experiment import Experiment
from lessons.concat.paths import BLOCK, HEAD, Group
from ops.lanes.concat import INTEL, LANES

TITLE = "concat: lining up a sub-group"
AIM = (
    "Joining tensors is only a copy, but a sub-group (CUDA: warp) of 16 work-items, its lanes, "
    "moves 128 elements at once only if they start aligned."
)
TRY_THIS = """\
- Make input 0 one larger. Input 1 starts one later, so its head shrinks and its tail grows.
- Step by **Access** through a block. Which elements does lane 3 hold? And in a tail?
- Choose **Wide tail**, and compare the segments of one step in the block and in the tail.
- Turn on **Portable form**. A block access becomes eight steps; do the segments change?
- Choose **Odd f16**. Why does the block's read take eight steps, and its write one?
- Shrink input 1 until its block disappears. At what size does that happen, and why there?
"""
SHARES = (
    "Each point is a recorded launch. An input gets no block until it is longer than 128, and its "
    "last 1 to 128 elements are always a tail. So the share climbs like a saw's teeth."
)
_MOST_ROWS = 24


def what_to_notice(e: Experiment) -> str:
    starts = [sum(e.settings.sizes[:index]) for index in range(e.settings.inputs)]
    heads = [
        f"input {g.input} has a head of {g.stored[HEAD]}"
        for g in e.groups
        if HEAD in g.stored and g.batch_item == 0
    ]
    notes = [
        f"**The output sets the alignment.** The inputs start at elements {listing(starts)}, which "
        f"is {listing(start % LANES for start in starts)} past a multiple of 16. A head of *a* "
        f"elements makes up the difference: here {listing(heads or ['no input has one'])}. "
        "An input too short for a head and a block goes without.",
        "**A block is dealt out like cards.** Lane 3 holds elements 3, 19, 35 and so on, so at "
        "each step the lanes touch 16 neighbours. In a tail each lane has eight in a row, so at "
        "each step they touch elements 8 apart, and many more segments.",
        "**This device has block accesses,** so the eight steps of a block are one instruction."
        if INTEL in e.run.notes
        else "**This run used plain accesses** in the block's pattern. A GPU merges (*coalesces*) "
        "those of neighbouring lanes into one transfer.",
    ]
    if INTEL in e.run.notes and any(BLOCK in g.stored and not g.reads_blocks for g in e.groups):
        notes.append(
            "**One end at a time.** Aligning the write left a read on an odd-numbered f16, which "
            "is not a 4-byte boundary. That read falls back to plain loads."
        )
    if any(BLOCK in g.stored and g.first_stored % LANES for g in e.groups):
        notes.append(
            "**Too short to align.** One input has room for a block, but not for a head as well. "
            "Its block straddles the output's rows, and takes plain stores unless it happens to "
            "start on 16 bytes."
        )
    if e.settings.activation != "none":
        notes.append(
            f"**The activation is free.** `{e.settings.activation}` is applied in registers, "
            "between the load and the store."
        )
    return "\n".join(f"- {note}" for note in notes)


def the_groups(e: Experiment) -> str:
    def row(g: Group) -> str:
        path = ", ".join(f"{name} {amount}" for name, amount in g.stored.items()) or "idle"
        cells = [g.input, g.batch_item, g.g, path, g.a, g.first, g.busy_lanes, *g.segments]
        return f"| {' | '.join(map(str, cells))} |"

    hidden = len(e.groups) - _MOST_ROWS
    return "\n".join(
        [
            f"Group g starts at element 128g + a of its input. A segment is {SEGMENT_BYTES} "
            "aligned bytes.\n",
            "| Input | Batch item | g | Path and elements | a | Starts at | Busy lanes "
            "| Segments read | Segments written |",
            "|--:|--:|--:|---|--:|--:|--:|--:|--:|",
            *map(row, e.groups[:_MOST_ROWS]),
            f"\nStep by **Group** for the other {count(hidden, 'group')}." if hidden > 0 else "",
        ]
    )
