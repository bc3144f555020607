"""What all pages of the static site share."""

from collections.abc import Mapping
from html import escape
from pathlib import Path

from kernelscope_engine.player.standalone import mounting_script
from kernelscope_engine.scene.palette import THEMES, Theme
from lessons._course.route import HOME, label_of
from tools.export.material import FILE_VERSION
from tools.export.site.contents import SiteMap

ICON = Path(__file__).with_name("icon.svg")


def assets() -> dict[str, bytes]:
    light, dark = _colours(THEMES["light"]), _colours(THEMES["dark"])
    colours = f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}"
    style = Path(__file__).with_name("site.css").read_text(encoding="utf-8")
    return {
        "assets/site.css": f"{colours}\n{style}".encode(),
        "assets/player.js": mounting_script().encode(),
        "assets/icon.svg": ICON.read_bytes(),
    }


def links(files: Mapping[str, str], current: str) -> str:
    """`files` is by label."""
    return "".join(
        f'<a href="{file}"{" aria-current=page" * (label == current)}>{escape(label)}</a>'
        for label, file in files.items()
    )


def framed(site: SiteMap, name: str, title: str, aim: str, body: str) -> str:
    """`title` and `aim` are plain text."""
    menu = {label_of(each): f"{each}.html" for each in (*site.names, "glossary")}
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="kernelscope-version" content="{FILE_VERSION}">
<meta name="description" content="{escape(aim)}">
<title>{"Kernelscope" if name == HOME else escape(f"{title} · Kernelscope")}</title>
<link rel="icon" href="assets/icon.svg">
<link rel="stylesheet" href="assets/site.css">
<a class="skip" href="#main">Skip the menu</a>
<header>
<a class="brand" href="index.html"><img src="assets/icon.svg" alt="">Kernelscope</a>
<nav aria-label="Lessons">{links(menu, label_of(name))}</nav>
</header>
<main id="main">
<hgroup><h1>{escape(title)}</h1> <p>{escape(aim)}</p></hgroup>
<noscript><p>The player needs JavaScript. The text and figures do not.</p></noscript>
{body}
</main>
<footer>A saved copy of Kernelscope. Its kernels ran on {escape(str(site.device))} when it was
exported; nothing runs on your computer. The app itself has a control for every setting, takes your
own data, and lets you edit the kernels.</footer>
<script src="assets/player.js"></script>
</html>
"""


def _colours(theme: Theme) -> str:
    named = {name: getattr(theme, name) for name in ("page", "card", "ink", "muted", "line")}
    named |= {"link": theme.outlines[0], "accent": theme.series[0]}
    return f":root {{ {' '.join(f'--{name}: {colour};' for name, colour in named.items())} }}"
