"""What the static site holds, and which file stands for each of the app's addresses."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from kernelscope_engine.device.info import Device
from lessons._kit import Lesson, Showing
from lessons._kit.settings import STAGE
from tools.course.route import HOME
from tools.export.site.blocks_as_html import Figures


@dataclass(frozen=True, eq=False)
class Recorded:
    """One page of a lesson."""

    name: str
    lesson: Lesson[Any]
    preset: str
    settings: Any
    showing: Showing
    is_opening: bool = False  # the stage that the preset opens with
    is_front: bool = False  # where links to the lesson lead

    @property
    def stage(self) -> str:
        return self.showing.stages.shown if self.showing.stages else ""

    @property
    def file(self) -> str:
        parts = [] if self.is_front else [self.preset, *([] if self.is_opening else [self.stage])]
        return "_".join([self.name, *map(_in_ascii, parts)]) + ".html"


@dataclass(frozen=True)
class SiteMap:
    names: Sequence[str]  # of the lessons
    device: Device
    figures: Figures
    recorded: Sequence[Recorded]  # the pages of the lesson in hand

    def file_of(self, name: str) -> str | None:
        """None for a page that needs the app."""
        if name in (HOME, "", "."):
            return "index.html"
        return f"{name}.html" if name in (*self.names, "glossary") else None

    def stages_of(self, preset: str) -> dict[str, str]:
        return {each.stage: each.file for each in self.recorded if each.preset == preset}

    def resolve(self, link: str, preset: str = "") -> str | None:
        """The site has no page for other settings than a preset's."""
        url = urlsplit(link)
        parameters = dict(parse_qsl(url.query))
        if not url.path and STAGE in parameters:  # the rest are this page's own
            return self.stages_of(preset).get(parameters[STAGE])
        return None if url.netloc or parameters else self.file_of(url.path.strip("/"))


def _in_ascii(label: str) -> str:
    """A Greek letter goes by its name."""
    spelt = re.sub("[α-ω]", lambda letter: unicodedata.name(letter[0]).split()[-1], label)
    return re.sub("[^a-z0-9]+", "-", spelt.lower().replace(",", "")).strip("-")
