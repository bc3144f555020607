"""A lesson's controls as plain data. Each key is a field of its settings and a name in its URL."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

LONGEST_TEXT = 600


def _always(settings: object) -> bool:
    return True


@dataclass(frozen=True)
class Number:
    key: str
    label: str
    low: float
    high: float
    help: str = ""
    applies: Callable[[Any], bool] = _always  # given the settings; greyed out if not
    step: float | None = None
    is_slider: bool = False


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    options: Sequence[str | int]  # they appear in URLs, so they never change
    help: str = ""
    applies: Callable[[Any], bool] = _always


@dataclass(frozen=True)
class Toggle:
    key: str
    label: str
    help: str = ""
    applies: Callable[[Any], bool] = _always


@dataclass(frozen=True)
class Text:
    key: str
    label: str
    help: str = ""
    applies: Callable[[Any], bool] = _always


Control = Number | Choice | Toggle | Text


@dataclass(frozen=True)
class Section:
    title: str
    rows: Sequence[Sequence[Control]]
    is_open: bool = False


def every_control(sections: Sequence[Section]) -> list[Control]:
    return [control for section in sections for row in section.rows for control in row]


def in_a_page_s_words(message: str, sections: Sequence[Section]) -> str:
    """Names the controls where an error names arguments, such as frac_bits."""
    labels = {each.key: f"“{each.label}”" for each in every_control(sections)}
    labels["local_size"] = "work-group"
    return re.sub(r"(?<!')\b[a-z]+_[a-z]+\b", lambda key: labels.get(key[0], key[0]), message)


@dataclass(frozen=True)
class PageLink:
    script: str
    label: str
    summary: str = ""
