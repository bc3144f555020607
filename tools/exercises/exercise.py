"""An exercise is a kernel, and several versions of a few of its lines."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kernelscope_engine.base.checks import whole_number
from kernelscope_engine.base.errors import InputError

KINDS = {"write": "Write the missing part", "fault": "Find the fault"}
LEVELS = ("easy", "medium", "hard")


class BrokenExerciseError(InputError):
    """The exercise's own files are at fault, not the attempt."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__(f"{file}: {cause}.")


@dataclass(frozen=True)
class Exercise:
    name: str  # in the URL, and in saved progress
    version: int
    title: str
    kind: str
    level: str
    order: int
    task: str
    hints: tuple[str, ...]
    why: str
    kernel_file: str
    other_files: Mapping[str, str] = field(hash=False)  # by the names that the kernel includes
    file: str  # the one that holds the lines
    above: str
    below: str
    starter: str
    solution: str
    wrong: tuple[str, ...]
    trials_path: Path
    trials_text: str

    @property
    def line(self) -> int:
        return self.above.count("\n") + 1

    @property
    def may_be_answered_in_cuda(self) -> bool:
        """Besides OpenCL C. CUDA has no __local parameters, and no use for OpenCL's headers."""
        is_tied = re.search(
            r"#include|#if(n?def)? (?!WATCH)|__local \w+ \*", self.above + self.below
        )
        return self.kernel_file.endswith(".cl") and not (is_tied or self.other_files)

    @property
    def choices(self) -> list[str]:
        """Shuffled, but the same for a whole class."""
        return sorted(
            (self.solution, *self.wrong),
            key=lambda lines: hashlib.sha256(f"{self.name} {lines}".encode()).digest(),
        )

    def files_with(self, lines: str) -> dict[str, str]:
        return {self.file: self.above + lines + self.below, **self.other_files}

    def files_of_choice(self, index: object) -> dict[str, str]:
        """Where editing is off, this number is all that a visitor gives."""
        return self.files_with(self.choices[whole_number("The choice", index, 0, len(self.wrong))])
