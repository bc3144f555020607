"""The player's files as one script and one style sheet, for pages that cannot fetch files."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from kernelscope.view.palette import THEMES

_FOLDER = Path(__file__).with_name("player")


@cache
def player_script() -> str:
    """A module whose default export mounts a player. loader.js links the modules in the browser."""
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.js"))}
    loader = texts.pop("loader.js")
    themes = json.dumps({name: asdict(theme) for name, theme in THEMES.items()})
    return f"{loader}\nexport default await link({json.dumps(texts)}, {themes});\n"


@cache
def player_style() -> str:
    return (_FOLDER / "player.css").read_text(encoding="utf-8")
