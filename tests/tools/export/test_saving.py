"""An export never costs a user a file."""

import errno
import json
from pathlib import Path

import pytest

from kernelscope import InputError
from tools.export.saving import MANIFEST, save_file, save_site

FIRST = {"index.html": b"one", "old.html": b"old", "assets/a.png": b"a"}
SECOND = {"index.html": b"two", "assets/b.png": b"b"}


def contents(folder):
    return {
        each.relative_to(folder).as_posix(): each.read_bytes() if each.is_file() else None
        for each in folder.rglob("*")
    }


@pytest.fixture
def fill_the_disk(monkeypatch):
    """`fill_the_disk(content)`: writing that content stops half-way."""
    write = Path.write_bytes

    def fill(fatal):
        def write_some(path, content):
            write(path, content[:1] if content == fatal else content)
            if content == fatal:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(Path, "write_bytes", write_some)

    return fill


def test_a_failed_write_leaves_the_old_file(tmp_path, fill_the_disk):
    save_file(tmp_path / "a.png", b"old")
    fill_the_disk(b"new")
    with pytest.raises(InputError, match="no space left on device"):
        save_file(tmp_path / "a.png", b"new")
    assert contents(tmp_path) == {"a.png": b"old"}


@pytest.mark.parametrize("is_first", [True, False])
def test_a_failed_site_changes_nothing(tmp_path, fill_the_disk, is_first):
    if not is_first:
        save_site(tmp_path / "new" / "site", FIRST)
    before = contents(tmp_path)
    fill_the_disk(b"b")
    with pytest.raises(InputError, match="no space left"):
        save_site(tmp_path / "new" / "site", SECOND)
    assert contents(tmp_path) == before


def test_a_site_replaces_the_one_before_and_keeps_what_was_added(tmp_path):
    save_site(tmp_path, FIRST)
    (tmp_path / "CNAME").write_bytes(b"mine")
    save_site(tmp_path, SECOND)
    found = contents(tmp_path)
    assert json.loads(found.pop(MANIFEST)) == {"version": 1, "files": sorted(SECOND)}
    assert found == {**SECOND, "CNAME": b"mine", "assets": None}


def test_a_file_that_was_added_is_not_overwritten(tmp_path):
    save_site(tmp_path, SECOND)
    (tmp_path / "old.html").write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"old\.html is not from the earlier export"):
        save_site(tmp_path, FIRST)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "manifest",
    [None, "{", "[]", '{"version": 2, "files": []}', '{"version": 1, "files": ["../thesis"]}'],
)
def test_a_folder_that_is_no_earlier_export_is_refused(tmp_path, manifest):
    (site := tmp_path / "site").mkdir()
    for path in (tmp_path / "thesis", site / "index.html"):
        path.write_text("mine")
    if manifest:
        (site / MANIFEST).write_text(manifest)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="is not an earlier export"):
        save_site(site, FIRST)
    assert contents(tmp_path) == before
