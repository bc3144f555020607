"""The arrays that a user typed or uploaded."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kernelscope_engine.base.checks import Array

UNNAMED = "x"


class OwnData(Mapping[str, Array]):
    """Named arrays, in the file's order. They are read-only, so equal digests mean equal data."""

    def __init__(
        self,
        arrays: Mapping[str, Array],
        source: str = "",
        is_picture: bool = False,
        notes: Sequence[str] = (),
        text: str = "",
    ) -> None:
        self.arrays = {name: _frozen(each) for name, each in arrays.items()}
        self.source = source  # a file's name; empty for typed numbers
        self.text = text  # what was typed
        self.is_picture = is_picture  # then there is one array: planes (C, H, W) of 0 to 255
        self.notes = tuple(notes)  # what the reader left out or decided, in sentences
        outline = [(name, each.shape, each.dtype.str) for name, each in self.arrays.items()]
        digest = hashlib.sha256(repr((outline, source, is_picture, self.notes, text)).encode())
        for each in self.arrays.values():
            digest.update(each.data)
        self.digest = digest.hexdigest()

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnData) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"OwnData({self.digest})"

    def __deepcopy__(self, memo: object) -> "OwnData":
        return self


def _frozen(array: Array) -> Array:
    copy = np.array(array, array.dtype.newbyteorder("="), order="C")
    copy.flags.writeable = False
    return copy
