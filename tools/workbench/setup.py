"""A kernel with all that it takes to run and check it, in the user's own words."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tools.workbench.arguments import Given


@dataclass(frozen=True)
class Setup:
    files: Mapping[str, str]  # starts with the kernel's
    defines: str = ""  # as a compiler's options
    language: str = ""  # "opencl" or "cuda"; empty if the text is to tell
    kernel: str = ""  # empty if there is only one
    global_size: str = ""
    local_size: str = ""  # empty to have it chosen
    is_grid: bool = False  # `global_size` counts work-groups, as CUDA's grid does
    arguments: Mapping[str, Given] = field(default_factory=dict)  # by the name of their slot
    seed: int = 0
    sizes: str = ""  # such as "M=6, N=7"
    reference: str = ""  # NumPy
    tolerance: str = ""  # empty for the default
