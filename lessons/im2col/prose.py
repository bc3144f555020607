"""The lesson's words, in Markdown, with the current run's numbers."""

import numpy as np

from kernelscope_engine.base.words import byte_size, count, listing, times
from kernelscope_engine.tracing.record.origins import NOT_COPIED
from lessons.im2col.experiment import Experiment, Problem
from ops.unfold.variants import VARIANTS, choose_variant

TITLE = "im2col: turning windows into rows"
AIM = (
    "Copy every window of an image into a row, and a convolution becomes one matrix product. "
    "Each work-item (CUDA: thread) does a part."
)
TRY_THIS = """\
- Hover over an input cell to see every place it goes, or over a matrix cell to see its index
  arithmetic. A click keeps it lit.
- Press **Pin this run**, then force the `generic` variant under *Kernel and launch*. How many more
  accesses does the same matrix take?
- Step by **Lock-step**. Neighbours load from the same few segments of memory, which a GPU merges
  (*coalesces*) into few transfers. Are their stores as close together?
- Make the work-group 3 wide and look for idle work-items.
- Raise the stride until it equals the window. What happens to the copies?
"""


def what_to_notice(experiment: Experiment) -> str:
    spec, layout = experiment.problem.plan.spec, experiment.problem.plan.layout
    events = experiment.trace.events
    own = events[events["item"] == events["item"][len(events) // 2]]
    loads, stores = (own["lanes"][own["is_store"] == wanted] for wanted in (False, True))
    _, windows, columns = spec.matrix_shape
    notes = [
        f"**One row for each window.** The {times(spec.window)} window fits {times(spec.out)} "
        f"times, so each image gives {count(windows, 'row')} of {count(columns, 'value')}"
        + (", the last of them the bias's 1." if spec.bias else "."),
        f"**Wide vectors save accesses.** Here a work-item makes {_accesses(loads, 'load')} and "
        f"{_accesses(stores, 'store')}.",
    ]
    constants = np.count_nonzero(experiment.origins.buffers["dst"] == NOT_COPIED)
    if padding := int(constants) - spec.bias * spec.batch * windows:
        how = (
            "tests each position first, and never reads the border"
            if experiment.problem.plan.variant.name == "generic"
            else "loads junk from the border and then masks those lanes, which needs no `if`"
        )
        notes.append(
            f"**Padding is made, not read.** {count(padding, 'cell')} of the matrix came from no "
            f"input cell. The kernel {how}."
        )
    if spec.element.name == "qasymm8":
        notes.append(
            f"**Zero is {spec.element.zero_point}.** In `qasymm8` a byte stands for its distance "
            "from the zero point, so that is what padding must hold."
        )
    if spec.element.is_fixed_point:
        notes.append(
            f"**One is {spec.element.one[0]}.** The cells show raw fixed-point integers, with "
            f"{count(spec.element.frac_bits, 'bit')} after the binary point."
        )
    notes.append(
        f"**Memory is flat.** An input row holds {count(layout.width, 'value')}, and the next one "
        f"starts {count(layout.byte_strides(spec.element)[1], 'byte')} later: its *pitch*."
    )
    return "\n".join(f"- {note}" for note in notes)


def why_this_kernel(problem: Problem) -> str:
    spec, running = problem.plan.spec, problem.plan.variant
    automatic = choose_variant(spec)
    rows = []
    for variant in VARIANTS.values():
        if unmet := variant.unmet_needs(spec):
            status = f"Cannot run: needs {listing(unmet)}"
        elif variant is automatic:
            status = "**Chosen**: the first that fits"
        elif unmet := variant.unmet_preferences(spec):
            status = f"Can be forced; chosen only for {listing(unmet)}"
        else:
            status = "Can be forced; an earlier one fits"
        if variant is running and variant is not automatic:
            status = "**Forced** by you"
        name = f"**▸ {variant.name}**" if variant is running else variant.name
        rows.append(f"| {name} | {variant.technique.capitalize()} | {status} |")
    return "\n".join(
        [
            "The more a kernel knows about the window, the wider its accesses can be. The first "
            "variant that fits is chosen; force another under *Kernel and launch*.\n",
            "| Variant | How it works | With your settings |",
            "|---|---|---|",
            *rows,
        ]
    )


def the_price(experiment: Experiment) -> str:
    x, matrix = experiment.problem.x, experiment.run.output
    copies = experiment.problem.plan.layout.cells(experiment.copies)
    least, most = int(copies.min()), int(copies.max())
    how_often = count(most, "time") if least == most else f"between {least} and {most} times"
    return (
        f"Each input cell is copied once for every window that covers it: here {how_often}. "
        f"The input's {byte_size(x.nbytes)} become {byte_size(matrix.nbytes)}, "
        f"**{matrix.size / x.size:.2f} times** the memory. The counts are measured, by running "
        "the kernel on an input whose cells hold their own index."
    )


def _accesses(widths: np.ndarray, noun: str) -> str:
    if not len(widths):
        return f"no {noun}"
    kinds = " and ".join(map(str, sorted(set(widths.tolist()), reverse=True)))
    return f"{count(len(widths), noun)} ({kinds} wide)"
