"""The player's files as one script and one style sheet, for pages that cannot fetch files."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from kernelscope_engine.scene.palette import THEMES


def _texts(pattern: str, with_editor: bool) -> dict[str, str]:
    """editor/ adds its files to those of browser/, and its mount.js replaces the other."""
    folders = [Path(__file__).with_name(name) for name in ["browser", "editor"][: 1 + with_editor]]
    paths = [path for folder in folders for path in sorted(folder.glob(pattern))]
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@cache
def player_script(with_editor: bool = False) -> str:
    """A module whose default export mounts a player. loader.js links the modules in the browser."""
    texts = _texts("*.js", with_editor)
    loader = texts.pop("loader.js")
    themes = json.dumps({name: asdict(theme) for name, theme in THEMES.items()})
    return f"{loader}\nexport default await link({json.dumps(texts)}, {themes});\n"


@cache
def player_style(with_editor: bool = False) -> str:
    return "".join(_texts("*.css", with_editor).values())
