"""The setup that `kernelscope trace` is asked for: its file, with the flags laid over it."""

import argparse
import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kernelscope_engine.base.checks import whole_number
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_SOURCE
from kernelscope_engine.base.paths import read_bytes
from kernelscope_engine.data import read_file
from kernelscope_engine.data.sizes import MOST_FILE_BYTES
from tools.workbench.arguments import Filling, Given, Slot, as_declared, usual_fill
from tools.workbench.running import Plan
from tools.workbench.setup import Setup
from tools.workbench.setup_file import MOST_BYTES, from_file
from tools.workbench.sizes import read_named_sizes
from tools.workbench.varying import sizes_text


def is_saved_kernel(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def setup_of(options: argparse.Namespace) -> Setup:
    """All but `--arg`, which is read by the kind of its parameter."""
    path: Path = options.file
    if is_saved_kernel(path):
        setup = from_file(read_bytes(path, MOST_BYTES), str(path))
    else:
        setup = Setup(_files(path, options.folders))
    sizes = read_named_sizes(setup.sizes) | read_named_sizes(", ".join(options.sizes))
    lines = (_text(Path(each[1:])) if each.startswith("@") else each for each in options.reference)
    reference = "\n".join(lines) if options.reference else setup.reference
    if (options.reference or options.tolerance) and not reference.strip():
        raise InputError("There is no reference; give one, as in --reference 'C = A @ B'.")
    seed = setup.seed if options.seed is None else options.seed
    return replace(
        _launched(setup, options),
        defines=f"{setup.defines} {shlex.join(f'-D{each}' for each in options.defines)}".strip(),
        language=options.language or setup.language,
        kernel=options.kernel or setup.kernel,
        seed=whole_number("--seed", seed, 0, 2**32),
        sizes=sizes_text(sizes),
        reference=reference,
        tolerance=setup.tolerance if options.tolerance is None else options.tolerance,
    )


def _launched(setup: Setup, options: argparse.Namespace) -> Setup:
    """A block is a work-group, so either name goes with either size of the launch."""
    if options.grid is not None:
        setup = replace(setup, global_size=options.grid, is_grid=True)
    elif options.global_size is not None:
        setup = replace(setup, global_size=options.global_size, is_grid=False)
    if options.local_size is not None:
        setup = replace(setup, local_size=options.local_size)
    if not setup.global_size or (setup.is_grid and not setup.local_size):
        raise InputError("Give the launch: --global SIZE, or --grid SIZE with --block SIZE.")
    return setup


def with_arguments(plan: Plan, options: argparse.Namespace) -> Plan:
    texts = list(options.arg)
    if options.shared is not None:
        names = [slot.name for slot in plan.slots if slot.kind == "local"]
        if len(names) > 1:
            raise InputError(f"--shared fits only one array; use --arg for {', '.join(names)}.")
        texts += [f"{name}={options.shared}" for name in names]
    values = {name: value for name, _, value in (text.partition("=") for text in texts)}
    named = read_named_sizes(plan.setup.sizes)
    sized = {s.name: s.name for s in plan.slots if s.kind == "value" and s.name in named}
    variables = {slot.name: slot.declared for slot in plan.slots if slot.declared}
    starts = {name: as_declared(each) for name, each in variables.items() if each.start is not None}
    slots, saved = {s.name: s for s in plan.slots}, {**sized, **starts, **plan.setup.arguments}
    if len(values) < len(texts) or not set(values) <= set(slots) <= {*values, *saved}:
        forms = {"buffer": "SHAPE", "local": "BYTES", "value": "NUMBER"}
        wanted = " ".join(f"--arg {slot.name}={forms[slot.kind]}" for slot in plan.slots)
        raise InputError(
            f"{plan.kernel} takes each of these once, and no other: {wanted or 'none'}."
        )
    fill = usual_fill(is_checked=bool(plan.setup.reference.strip()))
    given = {n: _given(s, values[n], fill) if n in values else saved[n] for n, s in slots.items()}
    return plan.of(replace(plan.setup, arguments=given))


def _given(slot: Slot, text: str, fill: str) -> Given:
    if slot.kind != "buffer":
        return text
    if not text.startswith("@"):
        return Filling(*text.split(":", 2)) if ":" in text else Filling(text, fill)
    arrays = read_file(text[1:], read_bytes(Path(text[1:]), MOST_FILE_BYTES)).arrays
    if len(arrays) > 1 and slot.name not in arrays:
        raise InputError(f"{text[1:]} has {', '.join(arrays)}; call one of them {slot.name}.")
    return arrays.get(slot.name, next(iter(arrays.values())))


def _text(path: Path) -> str:
    content = read_bytes(path, 4 * MAX_SOURCE)
    return content.decode(json.detect_encoding(content), errors="replace")


def _files(main: Path, folders: Sequence[Path]) -> dict[str, str]:
    """With the headers that it names, from inside its own folder or one of `folders`."""

    roots = [folder.resolve() for folder in (main.parent, *folders)]
    files, waiting = {main.name: _text(main)}, [(main.name, roots[0])]
    for including, beside in waiting:
        for name in re.findall(
            r'#\s*(?:include|define\s+\w+)\s*["<]([^">\n\0]+)', files[including]
        ):
            places = ((folder / name).resolve() for folder in (beside, *roots))
            allowed = (p for p in places if any(map(p.is_relative_to, roots)) and p.is_file())
            if name not in files and (path := next(allowed, None)):
                files[name] = _text(path)
                waiting.append((name, path.parent))
    return files
