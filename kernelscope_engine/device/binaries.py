"""Compiled programs on disk, so that a new worker does not build them again."""

import contextlib
import hashlib
import os
from pathlib import Path

import platformdirs

# Bump when the file layout changes; files of another version are rebuilt.
HEADER = b"kernelscope binary, version 1\n"
MOST_FILES = 2000
_DIGEST_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(os.environ.get("KERNELSCOPE_CACHE") or platformdirs.user_cache_dir("kernelscope"))


def _path(key: str) -> Path:
    return cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.clbin"


def load(key: str) -> bytes | None:
    """The binary, if it is there and whole: a damaged one can crash the driver."""
    try:
        content = _path(key).read_bytes()
        with contextlib.suppress(OSError):
            os.utime(_path(key))  # the longest unused are the first to go
    except OSError:
        return None
    binary = content[len(HEADER) + _DIGEST_BYTES :]
    return binary if content.startswith(HEADER + hashlib.sha256(binary).digest()) else None


def save(key: str, binary: bytes) -> None:
    with contextlib.suppress(OSError):  # without a cache, builds are only slower
        path = _path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(HEADER + hashlib.sha256(binary).digest() + binary)
        by_age = sorted(path.parent.glob("*.clbin"), key=lambda file: file.stat().st_mtime)
        for file in by_age[:-MOST_FILES]:
            file.unlink()
