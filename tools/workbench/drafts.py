"""Digests of the files that a draft began from, by which the editor tells that they changed."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path


def digests(files: Mapping[str, str]) -> dict[str, str]:
    return {name: hashlib.sha256(text.encode()).hexdigest()[:8] for name, text in files.items()}


def released_digests(key: str) -> dict[str, str] | None:
    """Release 0.1.0 saved no digests with its drafts, so those of its files are kept here."""
    kernel_file = key.rpartition(" ")[2]
    return _released().get(key) or _released().get(kernel_file)


@cache
def _released() -> dict[str, dict[str, str]]:
    text = Path(__file__).with_name("drafts_of_0.1.0.json").read_text(encoding="utf-8")
    return dict(json.loads(text))
