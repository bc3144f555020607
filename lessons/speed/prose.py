"""The lesson's words, in Markdown, with the current run's numbers."""

from collections.abc import Mapping
from urllib.parse import urlencode

from kernelscope_engine.base.words import number
from lessons._kit.measurements import CONVOLUTION, COPY, GEMM, HEADINGS, IM2COL, LADDER_SIZE, Report
from lessons.speed.rungs import RUNGS

TITLE = "Speed: from the textbook to tuned"
AIM = (
    "Six kernels, the rungs of a ladder, multiply matrices. Each adds one idea for using a value "
    "again before loading another."
)
METHOD = (
    "Each kernel is checked against NumPy, then timed after a first run, as a median, with its "
    "data on the device and its packing counted. It takes about a minute. A CPU ranks the rungs "
    "differently from a GPU: its *local memory* (CUDA: shared memory) is only more cache."
)
FAMILIES = {
    GEMM: (
        "The ladder",
        f"Square products in f32. At {LADDER_SIZE} the tuned GPU kernel has only 64 work-groups, "
        "too few to fill a large GPU.",
    ),
    CONVOLUTION: ("Real layers: convolution", "Against NumPy's im2col and matmul."),
    IM2COL: ("Real layers: im2col", "Against one copy of a sliding view."),
    COPY: ("Large copies", "Only memory should limit these."),
}
ROOFLINE = (
    "No kernel can beat the flat roof, the device's top rate of multiply-adds. One that does "
    "little with each byte is held under the sloping roof, the speed of memory, unless caches "
    "serve its loads: a rung above that roof is being served by them."
)


def the_rungs(counts: Mapping[str, Mapping[str, float]], kept: Mapping[str, str]) -> str:
    """`kept` holds the URL parameters that a link to a rung should keep."""
    headings = [label.capitalize() for label in next(iter(counts.values()))]
    rows = [
        f"| [{name}](?{urlencode({**kept, 'stage': name})}) | {RUNGS[name].idea} | "
        f"{' | '.join(number(value, 3) for value in its.values())} |"
        for name, its in counts.items()
    ]
    return "\n".join(
        [
            "These are counted from each kernel's recording. A rung's name opens its animation.\n",
            f"| Rung | Its idea | {' | '.join(headings)} |",
            "|---|---|" + "--:|" * len(headings),
            *rows,
        ]
    )


def summary(label: str, report: Report, family: str) -> str:
    results = report.timed(family)
    if not results or family == GEMM:
        return ""
    if family == COPY:
        shares = [each.per_second(each.bytes) / report.copy_bandwidth for each in results]
        return (
            f"{label} reached {min(shares):.0%} to {max(shares):.0%} of its own copy's bandwidth."
        )
    return f"{label}: {number(report.mean_speedup(family), 3)} times as fast, as a geometric mean."


def table(report: Report) -> str:
    rows = [HEADINGS, ("---", *["--:"] * (len(HEADINGS) - 1)), *report.rows()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
