"""The glossary's words, by topic."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    name: str
    page: str  # the first in the course to use it
    meaning: str  # short, since it stands under that page's player
    more: str = ""  # only in the glossary
    cuda: str = ""  # where CUDA has another word
    seen_in: str = ""  # a page that shows it better than `page`

    @property
    def heading(self) -> str:
        return f"**{self.name}**" + (f" (CUDA: {self.cuda})" if self.cuda else "")

    @property
    def sentence(self) -> str:
        return self.meaning[0].upper() + self.meaning[1:]


_WORK = (
    Term("Kernel", "home", "a small function that a device runs many times at once.",
         "Each run takes a different part of the data."),
    Term("Device", "home", "the processor that runs kernels: a GPU, or a CPU standing in for one.",
         "The program that gives it work is the *host*.", seen_in="device"),
    Term("Launch", "home", "one command to run a kernel, saying how many times.",
         "That number is the *global size*, in up to three dimensions.", "grid", "gemm"),
    Term("Work-item", "home", "one run of the kernel, with its own number and registers.",
         "The number tells it which data to take.", "thread"),
    Term("Work-group", "home", "a team of work-items that start together and can share memory.",
         "Teams come whole, so the last may have idle members. Their size is the *local size*.",
         "block"),
    Term("Sub-group", "home", "a few work-items that run each line together, in *lock-step*.",
         "A GPU has 8 to 64 in each, and NVIDIA's have 32. They are called its lanes too.",
         "warp", "concat"),
    Term("Vector lane", "home", "one slot of a *vector*, a register with several numbers in it.",
         "One load fills all the lanes.", "component"),
    Term("Scalar", "gemm", "a single number, as opposed to a vector."),
    Term("Branch divergence", "binarization", "lanes in lock-step disagree at an `if`, so both "
         "sides run, each with some lanes idle.", cuda="warp divergence"),
    Term("Barrier", "conv3x3", "a line where each work-item waits for the rest of its work-group.",
         "After it, each can read what the others stored. Work-groups cannot wait for one another.",
         seen_in="speed"),
    Term("Extension", "concat", "a feature that only some devices have. The *portable form* of a "
         "kernel uses none."),
)  # fmt: skip

_TECHNIQUES = (
    Term("Convolution", "im2col", "a weighted sum of each *window* of an image. The window moves "
         "by the *stride*, and *padding* is a border of zeros.",
         "*Dilation* spreads the window's cells apart.", seen_in="convolution"),
    Term("Tensor", "im2col", "an array of numbers: here a *batch* of images, each with *channels* "
         "such as red, green and blue."),
    Term("Filter", "convolution", "one window's worth of *weights*. Each filter makes one output "
         "picture, and its *bias* is added to every pixel."),
    Term("col2im", "convolution", "the last step, which turns each column of the product back into "
         "a picture."),
    Term("Mask", "im2col", "a yes or no for each lane, which chooses values with no `if`.",
         "Yes is all ones, and no is all zeros.", seen_in="binarization"),
    Term("Operand", "layouts", "an input of the product A·B. A is M×K and B is K×N, so each result "
         "sums K terms, which k counts."),
    Term("Tile", "layouts", "a small rectangle of the product, whose cells are computed together.",
         seen_in="gemm"),
    Term("Ragged", "layouts", "of a size that is not a whole number of vectors or tiles."),
    Term("GEMM", "gemm", "general matrix multiply, alpha·A·B + beta·C."),
    Term("Outer product", "gemm", "every value of a column times every value of a row."),
    Term("Accumulator", "gemm", "a register that holds a running sum. A *multiply-add* adds one "
         "product to it."),
    Term("Unrolling", "gemm", "writing a loop's body out several times, to make fewer turns."),
    Term("Head and tail", "concat", "the elements before the first whole block or vector, and "
         "after the last. They go one at a time."),
    Term("Activation", "concat", "a function applied to each value; ReLU makes negative ones 0."),
    Term("Packing", "speed", "reshaping the operands first, as interleave and transpose do.",
         seen_in="layouts"),
    Term("Roofline", "speed", "a chart of the best speed that a device allows, against the "
         "arithmetic done for each byte loaded.", "That ratio is the *arithmetic intensity*."),
)  # fmt: skip

_MEMORY = (
    Term("Register", "home", "a place for a value inside the processor, far faster than memory.",
         "Each work-item has its own, which OpenCL calls *private memory*.", seen_in="gemm"),
    Term("Access", "home", "a *load*, from memory to a register, or a *store*, the other way."),
    Term("Global memory", "conv3x3", "the device's main memory: large, slow, and open to all "
         "work-items.", "A *buffer* is one array in it."),
    Term("Local memory", "conv3x3", "a small, fast memory that one work-group shares. Copying data "
         "there is *staging* it.", "It lasts only as long as the work-group.", "shared memory"),
    Term("Async copy", "conv3x3", "a copy to or from local memory that a whole work-group starts, "
         "and later waits for."),
    Term("Pitch", "im2col", "the distance in memory from the start of one row to the next.",
         "It may be more than the row needs."),
    Term("Memory segment", "im2col", "the piece that memory delivers, however little of it is "
         "wanted.", "The lessons count segments of 64 bytes; NVIDIA's are 32.", "sector", "concat"),
    Term("Coalescing", "im2col", "a GPU merges a sub-group's accesses to one segment into one "
         "transfer.", "So neighbouring work-items should touch neighbouring addresses.",
         seen_in="concat"),
    Term("Cache line", "layouts", "a segment of memory, kept close to the processor for a while in "
         "case more of it is wanted."),
    Term("Alignment", "concat", "an address is *aligned* to 16 if it is a multiple of 16. Wide "
         "accesses often need that.", "A *misaligned* one may be slow, wrong or a crash."),
    Term("Block access", "concat", "one load or store that a whole sub-group makes together.",
         "It has nothing to do with CUDA's blocks."),
    Term("Bank conflict", "workbench", "work-items of a sub-group want different words from one "
         "*bank* of local memory, and must take turns.",
         "On NVIDIA's GPUs, 4-byte words go round 32 banks."),
    Term("Bandwidth", "speed", "the bytes that memory can move in a second."),
)  # fmt: skip

_NUMBERS = (
    Term("Quantised", "im2col", "stored as small whole numbers, unlike the floats `f32` and `f16`.",
         "`qs8` and `qs16` are *fixed point*: they count in steps such as 1/16. In `qasymm8` and "
         "`u8`, a chosen byte, the *zero point*, stands for 0.", seen_in="precision"),
    Term("Half", "precision", "`f16`, a float of 16 bits, good for about three decimal digits."),
    Term("Exponent", "precision", "the bits of a float that say which power of two scales it. The "
         "*fraction* bits hold its digits."),
    Term("Saturation", "precision", "a whole number that would leave its range stays at the end of "
         "it. A float *overflows* to infinity instead."),
    Term("NaN", "precision", "“not a number”, the float that comes of ∞ − ∞ or 0 × ∞.",
         "It is neither below, equal to nor above anything.", seen_in="binarization"),
    Term("Sign bit", "binarization", "a float's first bit, which is 1 if the float is negative."),
    Term("FLOP/s", "speed", "float operations in a second. A multiply-add is two."),
)  # fmt: skip

_FAULTS = (
    Term("Out of bounds", "workbench", "an access before the start of its buffer, or past the end.",
         "A GPU often lets it pass, and some other data is read or spoiled."),
    Term("Race", "workbench", "two work-items touch one address, at least one stores, and nothing "
         "decides which goes first.", "The result may change from run to run. A barrier or an "
         "atomic is the usual cure."),
    Term("Atomic", "workbench", "a load, a change and a store that no other work-item can come "
         "between."),
    Term("Barrier divergence", "workbench", "only some work-items of a work-group reach a barrier.",
         "The kernel may hang, crash or lose data."),
    Term("Uninitialised", "workbench", "read before anything was stored there.",
         "Local memory starts as junk, not as zeros."),
)  # fmt: skip

TERMS = {
    "Who does the work": _WORK,
    "Operations and techniques": _TECHNIQUES,
    "Memory": _MEMORY,
    "Numbers": _NUMBERS,
    "Faults": _FAULTS,
}
