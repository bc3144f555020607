"""Kernels to start from, each with its form filled in."""

from dataclasses import dataclass

from kernelscope_engine.base.paths import KERNELS


@dataclass(frozen=True)
class Example:
    kernel: str
    form: dict[str, str]  # by the name in the URL

    @property
    def source(self) -> str:
        return (KERNELS / "workbench" / f"{self.kernel}.cl").read_text(encoding="utf-8")


# fmt: off
EXAMPLES = {
    "transpose": Example("transpose", {
        "global": "8x8", "local": "4x4", "arg_in": "6x7", "arg_out": "7x6", "fill_out": "output",
        "arg_rows": "6", "arg_columns": "7",
    }),
    "reduction": Example("reduction", {
        "global": "16", "local": "8", "arg_in": "2x8", "arg_sums": "2", "fill_sums": "output",
        "arg_part": "32",
    }),
    "histogram": Example("histogram", {
        "global": "32", "local": "16", "arg_in": "4x8", "fill_in": "random", "arg_counts": "10",
        "fill_counts": "zeros",
    }),
    "own": Example("add", {}),
}
# fmt: on
