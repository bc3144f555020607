"""The lesson's words, in Markdown, with the current run's numbers."""

from kernelscope_engine.base.words import count, times
from lessons._kit.overflow import overflow_notes
from lessons.convolution.experiment import ELEMENT, STAGES, Experiment

TITLE = "A whole convolution"
AIM = (
    "Five kernels in a row filter a picture, and nothing leaves the device in between. Follow one "
    "output pixel back through all of them."
)
TRY_THIS = """\
- Hover over any output pixel. The matrices turn to its tile, and all that it came from lights up.
- Hover over a pixel of the picture, or over a weight. How many outputs does each reach?
- Follow the pixel at y 0, x 0, and find its padding in each stage.
- Press **Pin this run**, then choose *All three*. What do two more filters cost?
- Type a filter of your own. What does a single 1, off the centre, do?
"""
_JOBS = {
    "im2col": "Each window becomes a row",
    "interleave": "Four rows are woven into one",
    "transpose": "The filters are cut into 16-byte strips",
    "multiply": "Each work-item sums 4 pixels × 4 filters",
    "col2im": "Each column becomes a picture",
}


def what_to_notice(e: Experiment) -> str:
    problem = e.problem
    _, pixels, depth = problem.spec.matrix_shape
    filters = len(problem.names)
    notes = [
        *overflow_notes(e.run),
        f"**It is one matrix product.** {count(pixels, 'window')} of {count(depth, 'value')} meet "
        f"{count(filters, 'filter')}: {times((pixels, depth))} times {times((depth, filters))}.",
        "**Four of the five kernels only move data.** They arrange it so that the multiply can "
        "read front to back.",
        f"**Lanes want filters.** A tile is {ELEMENT.lanes} filters wide and there "
        f"{'is' if filters == 1 else 'are'} {filters}, so {ELEMENT.lanes - filters} of every "
        f"{ELEMENT.lanes} lanes multiply zeros. A real layer has dozens of filters, which also "
        "share the cost of the copies.",
    ]
    return "\n".join(f"- {note}" for note in notes)


def the_stages(e: Experiment) -> str:
    total = sum(map(e.milliseconds, STAGES))
    rows = [
        f"| `{e.traces[stage].kernel}` | {_JOBS[stage]} | {times(e.traces[stage].global_size)} | "
        f"{e.problem.size(stage).replace(', ', ' | ')} | {e.milliseconds(stage):.3g} | "
        f"{e.milliseconds(stage) / (total or 1):.0%} |"
        for stage in STAGES
    ]
    heading = [
        "| Kernel | What it does | Work-items | Shape | Bytes | Milliseconds | Share |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    return "\n".join([*heading, *rows])
