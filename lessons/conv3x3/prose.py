"""The lesson's words, in Markdown, with the current run's numbers."""

from kernelscope_engine.base.words import byte_size, count
from kernelscope_engine.device.launch import blocks
from lessons._kit.overflow import overflow_notes
from lessons.conv3x3.experiment import Experiment
from ops.lanes.halves import F16, NATIVE

TITLE = "conv3x3: neighbours without loads"
AIM = (
    "Rows wait in local memory (CUDA: shared memory). Sliding 16 bytes across two aligned vectors "
    "gives all eight lanes their neighbour."
)
TRY_THIS = """\
- Hover over an output cell, or over a lane of `acc`, to light the inputs that it sums.
- Make the width 16, then 23. How many steps does a vector's output take, and a tail's?
- Choose **Stride 2**. How much of the arithmetic is thrown away?
- Use one work-item. The row now takes several passes; what is in the margins?
- Choose **Chunks**, then lower *Local memory* until the channels come one at a time.
"""
EXPLORER = (
    "`alignvec(u, v, n)` is the 16 bytes that start at byte n of u followed by v. The kernel uses "
    "14 and 2. Try the others, and an odd one; each runs on your device."
)
LOADS = (
    "A textbook kernel, with one output for each work-item, was recorded on the same rows. Staging "
    "reads each input once for a row of outputs, and vectors share each load among eight lanes."
)


def what_to_notice(e: Experiment) -> str:
    s, across = e.settings, e.run.output.shape[3]
    vectors, tail = divmod(across, F16.lanes // s.stride)
    notes = [
        *overflow_notes(e.run),
        "**Aligned loads only.** The left neighbours of eight lanes start 2 bytes before a vector. "
        "The chip that this design comes from loads aligned vectors fastest, so the kernel loads "
        "those on each side and cuts out what it needs.",
        f"**Nine multiply-adds make {F16.lanes // s.stride} outputs,** for each channel. A row of "
        f"{across} is {count(vectors, 'vector')} and a scalar tail of {tail}, whose outputs take "
        "nine each.",
        "**The border costs no test.** The staged rows are zeroed first, margins included, and "
        "only what lies inside the image is copied over them.",
        "**These lanes are real halves.** The sums are floats, and are rounded once, at the store."
        if NATIVE in e.run.notes
        else "**This form holds halves as 16-bit integers.** They shift in the same way, "
        "and become floats to be multiplied.",
    ]
    if s.stride == 2:
        notes.append(
            "**Half is thrown away.** Computing all eight lanes and keeping 0, 2, 4 and 6 is "
            "simpler than gathering every second input."
        )
    return "\n".join(f"- {note}" for note in notes)


def the_budget(e: Experiment) -> str:
    s = e.settings
    chunks, passes = blocks(s.channels, e.chunk), blocks(e.run.output.shape[3] * s.stride, e.span)
    return (
        f"A work-group uses **{byte_size(sum(e.local_bytes.values()))} of its "
        f"{byte_size(s.local_bytes)}**. That holds {count(e.chunk, 'channel')} of {e.span} "
        f"columns, so a row takes {count(passes, 'pass', 'passes')} of {count(chunks, 'chunk')}. "
        "The production kernel that this one follows staged everything at once, and overflowed "
        "at 48 channels of 58 columns."
    )


def budget_bars(e: Experiment) -> dict[str, dict[str, float]]:
    names = {"staged": "Staged rows", "weights": "Weights", "line": "Output line"}
    return {"Bytes of local memory": {names[key]: size for key, size in e.local_bytes.items()}}
