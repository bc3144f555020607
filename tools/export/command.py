"""`kernelscope export`. It is light to import: the work is in one_file.py and site.py."""

import argparse
import sys
from pathlib import Path

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.progress_bar import progress_bar

_FOR_ONE_FILE = ("lesson", "output", "preset", "step", "by", "theme", "data")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", nargs="?", metavar="LESSON", help="a lesson's name, or its URL in quotes")
    add("settings", nargs="*", metavar="KEY=VALUE", help="settings, as in the lesson's URL")
    add("-o", "--output", type=Path, metavar="FILE", help=".png, .svg, .gif, .html, .npz or .ipynb")
    add("--preset", metavar="NAME", help="start from this preset")
    add("--step", metavar="N", help="steps that are done; default: where the lesson opens")
    add("--by", metavar="TRACK", help="what one step is, such as Access or Item")
    add("--theme", choices=("light", "dark"), help="of a picture; default: light")
    add("--data", type=Path, metavar="FILE", help="your own input: .npy, .npz, CSV, PNG or JPEG")
    add("--all", type=Path, metavar="DIR", help="write the whole course as a static site")


def run(options: argparse.Namespace) -> int:
    """1 if a result differs from NumPy's. The files are written all the same."""
    if options.all and any(getattr(options, name) is not None for name in _FOR_ONE_FILE):
        raise InputError("--all exports the whole course; give it only a folder.")
    if not options.all and not (options.lesson and options.output):
        raise InputError(
            "Name a lesson and a file, as in `export im2col -o step.png`, or use --all DIR."
        )
    with progress_bar(sys.stderr) as draw:
        if options.all:
            from tools.export.site.build import export_site

            report, wrong = export_site(options.all, getattr(options, "device", None), draw)
        else:
            from tools.export.one_file import export_file

            report, wrong = export_file(options, draw)
    print(report)
    for name in wrong:
        print(f"kernelscope: {name} differs from NumPy.", file=sys.stderr)
    return int(bool(wrong))
