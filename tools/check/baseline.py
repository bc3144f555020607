"""Reads an earlier report, to hold a new one against."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase

from kernelscope_engine.base.errors import InputError
from tools.check.as_json import VERSION
from tools.check.report import WORDS, Status

MOST_BYTES = 1 << 24


def read_baseline(name: str, content: bytes, patterns: Sequence[str]) -> dict[str, Status]:
    """The status of each case, among those that `--case` asks for."""
    try:
        report = json.loads(content)
        if (version := report["version"]) != VERSION:
            raise InputError(f"{name} has version {version!r}; give a report of version {VERSION}.")
        cases = [(each["name"], each["kernel"], each["status"]) for each in report["cases"]]
        if not all(isinstance(n, str) and isinstance(k, str) and s in WORDS for n, k, s in cases):
            raise TypeError
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{name} is not a whole report of `kernelscope check --json`; save one again."
        ) from None
    if not cases:
        raise InputError(f"{name} has no case, so nothing could be held against it; save it again.")
    return {
        case: status
        for case, kernel, status in cases
        if any(fnmatchcase(each, p) for p in patterns or ["*"] for each in (case, kernel))
    }
