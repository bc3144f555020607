"""Puts finished exports on disk. A failure leaves what was there as it was."""

import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from kernelscope_engine.base.errors import InputError
from tools.export.material import FILE_VERSION

MANIFEST = "kernelscope-site.json"
_SITE_FILE = re.compile(r"(assets/)?\w[\w.-]*", re.ASCII)


def check_file(path: Path, spared: Iterable[Path] = ()) -> None:
    """Before the work, so that a typing mistake costs no wait, and none of the `spared` files."""
    with _explained(path):
        if path.resolve() in map(Path.resolve, spared):
            raise InputError(f"{path} is one of the command's other files; choose another name.")
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file; choose another name.")
        if not path.resolve().parent.is_dir():
            raise InputError(f"There is no folder {path.parent}; make it first.")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only; choose another name.")


def save_file(path: Path, content: bytes) -> None:
    check_file(path)
    with _explained(path):
        _write_all({path.resolve(): content})


def earlier_site(folder: Path) -> set[str]:
    """The files that an earlier export put there. A folder with only other things is refused."""
    with _explained(folder):
        if not folder.exists() or not any(folder.iterdir()):
            return set()
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["version"] == FILE_VERSION and all(
                map(_SITE_FILE.fullmatch, manifest["files"])
            ):
                return set(manifest["files"])
    raise InputError(
        f"{folder} is not empty, and is not an earlier export; choose a new or empty folder."
    )


def save_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """It replaces an earlier export's files, and leaves any others."""
    earlier = earlier_site(folder)
    with _explained(folder):
        for name in files.keys() - earlier:
            if (folder / name).exists():
                raise InputError(f"{folder / name} is not from the earlier export; move it first.")
        paths = {folder / name: content for name, content in files.items()}
        needed = {each for path in paths for each in path.parents}
        new = sorted(each for each in needed if not each.exists())
        try:
            for each in new:
                each.mkdir()
            # The first list has old and new, so that an interrupted export can be run again.
            _write_all({folder / MANIFEST: _manifest(earlier | set(files)), **paths})
        except BaseException:
            for each in reversed(new):
                with suppress(OSError):
                    each.rmdir()
            raise
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
        _write_all({folder / MANIFEST: _manifest(set(files))})


def _manifest(names: set[str]) -> bytes:
    return json.dumps({"version": FILE_VERSION, "files": sorted(names)}, indent=1).encode()


def _write_all(files: Mapping[Path, bytes]) -> None:
    """No file is replaced until all are written."""
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.part") for path in files}
    try:
        for path, content in files.items():
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"Cannot write {path} ({reason}); choose another place.") from None
