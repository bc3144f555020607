"""The .npy and .npz formats. Headers are checked first, and nothing is ever unpickled."""

import io
import zipfile
import zlib
from math import prod
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.data.own import UNNAMED, OwnData
from kernelscope_engine.data.sizes import MOST_ARRAYS, MOST_AXES, MOST_VALUES, check_amount
from kernelscope_engine.data.written import quoted

_DAMAGED = "The file is damaged or cut short; save or copy it again."
_HEADER_BYTES = 2**14


class _Header(NamedTuple):
    shape: tuple[int, ...]
    is_fortran: bool
    dtype: np.dtype[Any]
    length: int  # in bytes


def read_npy(source: str, content: bytes) -> OwnData:
    stream = io.BytesIO(content)
    header = _header(stream)
    _check("The array", header)
    return OwnData({UNNAMED: _array(stream, header)}, source)


def read_npz(source: str, content: bytes) -> OwnData:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _read_archive(source, archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(_DAMAGED) from None


def _read_archive(source: str, archive: zipfile.ZipFile) -> OwnData:
    members = archive.namelist()
    if any(member.endswith(".pkl") for member in members):
        raise InputError("This is a pickled PyTorch file; save tensor.numpy() with np.save.")
    if not all(member.endswith(".npy") for member in members):
        raise InputError("This is a workbook or an archive, not an .npz; save the numbers as CSV.")
    check_amount(len(members), MOST_ARRAYS, "arrays")
    headers, notes = {}, []
    for member in members:
        name = member.removesuffix(".npy")
        with archive.open(member) as stream:
            header = _header(stream)
        if header.dtype.kind in "SU":
            notes.append(f"Left out {quoted(name)}, which is text.")
        else:
            _check(f"The array {quoted(name)}", header)
            headers[name] = header
    if not headers:
        raise InputError("The file holds no array of numbers; save one with np.savez(file, x=x).")
    check_amount(sum(prod(each.shape) for each in headers.values()), MOST_VALUES, "values")
    arrays = {}
    for name, header in headers.items():
        with archive.open(f"{name}.npy") as stream:
            arrays[name] = _array(stream, header)
    return OwnData(arrays, source, notes=notes)


def _header(stream: IO[bytes]) -> _Header:
    start, npy = io.BytesIO(stream.read(_HEADER_BYTES)), np.lib.format
    try:
        is_first_version = npy.read_magic(start) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = read(start)
    except (ValueError, TypeError, SyntaxError, TokenError):
        raise InputError(_DAMAGED) from None
    return _Header(shape, is_fortran, dtype, start.tell())


def _check(what: str, header: _Header) -> None:
    if header.dtype.hasobject:
        raise InputError(
            f"{what} is pickled, and loading it could run code; save an array of numbers whose "
            "rows have one length."
        )
    if header.dtype.kind == "c":
        raise InputError(f"{what} is complex; save its real and imaginary parts separately.")
    if header.dtype.kind not in "biuf":
        held = "records" if header.dtype.names else "text or dates"
        raise InputError(f"{what} holds {held}; save an array of numbers.")
    if min(header.shape, default=1) < 1:
        raise InputError(f"{what} is empty (shape {header.shape}); every axis needs a length.")
    check_amount(len(header.shape), MOST_AXES, "axes")
    check_amount(prod(header.shape), MOST_VALUES, "values")


def _array(stream: IO[bytes], header: _Header) -> Array:
    size = prod(header.shape) * header.dtype.itemsize
    stream.seek(header.length)
    content = stream.read(size + 1)
    if len(content) < size:
        raise InputError(_DAMAGED)
    if len(content) > size:
        raise InputError("More follows the first array; save several with np.savez.")
    flat = np.frombuffer(content, header.dtype)
    return flat.reshape(header.shape, order="F" if header.is_fortran else "C")
