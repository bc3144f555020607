"""Chooses a file's reader by its first bytes, since names are often wrong."""

import json
import re

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.data.numpy_files import read_npy, read_npz
from kernelscope_engine.data.own import OwnData
from kernelscope_engine.data.pictures import JPEG, PNG, read_picture
from kernelscope_engine.data.sizes import MOST_FILE_BYTES, check_amount
from kernelscope_engine.data.text import read_saved_text

KINDS_OF_FILE = ".npy, .npz, CSV, text, PNG or JPEG"
_READERS = {
    b"\x93NUMPY": read_npy,
    b"PK\x03\x04": read_npz,
    b"PK\x05\x06": read_npz,
    PNG: read_picture,
    JPEG: read_picture,
}


def read_file(name: str, content: bytes) -> OwnData:
    """An array that has no name of its own is called x."""
    name = name or "file"
    try:
        return _read(name, content)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _read(name: str, content: bytes) -> OwnData:
    if not content:
        raise InputError("The file is empty; save it again.")
    check_amount(len(content), MOST_FILE_BYTES, "bytes")
    for start, reader in _READERS.items():
        if content.startswith(start):
            return reader(name, content)
    if re.match(rb"\x80[\x02-\x05]", content):
        raise InputError("The file is pickled, and loading it could run code; use np.save.")
    # Numbers are ASCII, so a heading in an old code page does no harm.
    text = content.decode(json.detect_encoding(content), errors="replace")
    if re.search(r"[\x00-\x08]", text) or text.startswith("%PDF"):
        raise InputError(f"This kind of file cannot be read; save it as {KINDS_OF_FILE}.")
    return read_saved_text(name, text)
