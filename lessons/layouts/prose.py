"""The lesson's words, in Markdown, with the current run's numbers."""

from kernelscope_engine.base.words import count
from kernelscope_engine.device.launch import blocks
from kernelscope_engine.tracing.analysis.cost import SEGMENT_BYTES
from lessons.layouts.experiment import Comparison, Reading, element_for
from lessons.layouts.settings import INTERLEAVE, TRANSPOSE, Settings
from ops.matrices.chain import TILE_ROWS

TITLE = "Layouts: interleave and transpose"
AIM = (
    "Each step of the product A·B needs a column of A and a row of B. Reshape both first, and a "
    "work-item reads them front to back."
)
TRY_THIS = """\
- Hover over a cell of either grid to see where it goes, and the arithmetic that sends it there.
- Step by **Item** to see a whole block move at once.
- Change the bits in an element. A vector stays 16 bytes, so the block and the strips widen.
- Open **why bother?** and raise N. Which of the four counts grows?
- Choose **Wide B**, make the work-group 4×1, and step *transpose B* by **Lock-step**. Four loads
  share one segment of memory. Do the four stores?
"""


def stage_detail(s: Settings, stage: str) -> str:
    lanes = element_for(s).lanes
    return {
        INTERLEAVE: f"a work-item weaves 4 rows of {lanes}",
        TRANSPOSE: f"a work-item moves 16 bytes, 1×{lanes}",
    }.get(stage, "one tile of A·B, computed from each layout")


def what_to_notice(s: Settings) -> str:
    lanes = element_for(s).lanes
    zeros_in_a, zeros_in_b = -s.m % TILE_ROWS * s.k, -s.n % lanes * s.k
    notes = [
        f"**Columns become neighbours.** A tile needs A[m…m+3][k], four values a row apart. "
        f"Interleaving puts them side by side, in {count(blocks(s.m, TILE_ROWS), 'row')} of "
        f"{TILE_ROWS * s.k}.",
        "**The turn happens in registers.** Loads and stores are all whole vectors. Two rounds of "
        "zips, which alternate the lanes of two vectors, do the rest and touch no memory.",
        f"**B moves in strips.** {lanes} lanes of {s.bits} bits are 16 bytes. Each of B's "
        f"{count(blocks(s.n, lanes), 'strip')} becomes one row, k after k.",
        f"**Ragged edges become zeros.** {count(zeros_in_a, 'cell')} of the new A and "
        f"{zeros_in_b:,} of the new B are zero fill, so the multiply needs no test at an edge.",
    ]
    return "\n".join(f"- {note}" for note in notes)


def why_bother(s: Settings, both: Comparison) -> str:
    as_is, reshaped = both.as_is, both.reshaped
    return (
        f"Memory arrives in whole cache lines, taken here as {SEGMENT_BYTES} bytes. Two kernels "
        f"computed the same tile, and both were recorded. On A and B as they are, its work-item "
        f"made **{count(as_is.all_loads, 'load')} from {count(as_is.all_lines, 'cache line')}**; "
        f"on the reshaped ones, **{reshaped.all_loads:,} from {reshaped.all_lines:,}**. "
        "Interleaving saves loads. Transposing saves lines, once a row of B is wider than a "
        "vector.\n\n"
        f"Reshaping is not free: it reads and writes each value once more. But each value of A is "
        f"then read by {count(blocks(s.n, element_for(s).lanes), 'work-item')} and each of B by "
        f"{blocks(s.m, TILE_ROWS)}, and in a real layer by hundreds."
    )


def costs(both: Comparison) -> dict[str, dict[str, float]]:
    ways = {"As it is": both.as_is, "Reshaped": both.reshaped}
    return {
        f"{what} {name}": {way: measure(reading, pointer) for way, reading in ways.items()}
        for name, pointer in (("A", "A"), ("B", "B"))
        for what, measure in (("Loads from", _loads), ("Cache lines of", Reading.lines))
    }


def _loads(reading: Reading, pointer: str) -> int:
    return len(reading.loads(pointer))
