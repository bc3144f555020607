"""Kernels to start from, each with its form filled in."""

from dataclasses import dataclass

from kernelscope_engine.base.paths import KERNELS


@dataclass(frozen=True)
class Example:
    label: str
    file: str
    kernel: str
    form: dict[str, str]  # by the name in the URL
    reference: str = ""

    @property
    def source(self) -> str:
        return (KERNELS / "workbench" / self.file).read_text(encoding="utf-8")


# fmt: off
EXAMPLES = {
    "transpose": Example("Example: transpose", "transpose.cl", "transpose", {
        "global": "8x8", "local": "4x4", "arg_in": "6x7", "arg_out": "7x6", "fill_out": "output",
        "arg_rows": "6", "arg_columns": "7",
    }),
    "reduction": Example("Example: reduction", "reduction.cl", "reduction", {
        "global": "16", "local": "8", "arg_in": "2x8", "arg_sums": "2", "fill_sums": "output",
        "arg_part": "32",
    }),
    "histogram": Example("Example: histogram", "histogram.cl", "histogram", {
        "global": "32", "local": "16", "arg_in": "4x8", "fill_in": "random", "arg_counts": "10",
        "fill_counts": "zeros",
    }),
    "matmul": Example("CUDA: tiled multiply", "matmul.cu", "matmul", {
        "grid": "cdiv(N,TILE) x cdiv(M,TILE)", "block": "TILE x TILE",
        "arg_M": "5", "arg_N": "7", "arg_K": "6", "arg_A": "M x K", "fill_A": "random",
        "arg_B": "K x N", "fill_B": "random", "arg_C": "M x N", "fill_C": "output",
    }, "C = A @ B\n"),
    "warp_sum": Example("CUDA: warp-shuffle sum", "warp_sum.cu", "warp_sum", {
        "grid": "cdiv(n,32)", "block": "32", "arg_n": "56", "arg_in": "n", "arg_total": "1",
        "fill_in": "random", "fill_total": "zeros",
    }, "total = np.sum(in)\n"),
    "block_sum": Example("CUDA: a template", "block_sum.cu", "block_sum<float, 16>", {
        "grid": "cdiv(n,16)", "block": "16", "arg_n": "40", "arg_in": "n",
        "arg_sums": "cdiv(n,16)", "fill_sums": "output", "arg_part": "16*sizeof(float)",
    }, "sums = np.add.reduceat(in, np.arange(0, n, 16))\n"),
    "own": Example("A kernel of your own", "add.cl", "add", {}),
}
# fmt: on
