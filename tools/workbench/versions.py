"""Two versions of a kernel side by side: their text, what each line costs, results and times."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kernelscope_engine.base.markup import render
from kernelscope_engine.base.words import count, number
from kernelscope_engine.scene.remarks import LABELS, headline
from kernelscope_engine.tracing.cost.profiles import Profile
from kernelscope_engine.tracing.parse.pasted import clean_text
from kernelscope_engine.tracing.trace import Trace
from tools import verdict
from tools.workbench.costs import NOTABLE_WASTE
from tools.workbench.setup import Setup
from tools.workbench.setup_file import form_lines
from tools.workbench.timing import Timed, duration

STYLE = Path(__file__).with_suffix(".css")
_LIKE_WORK = 0.1  # a reduction's partial results follow its tile
_CONTEXT, _MOST_ROWS, _MOST_FINDINGS, _MOST_TO_MATCH = 1, 300, 4, 3000


@dataclass(frozen=True)
class Version:
    title: str
    setup: Setup
    trace: Trace | None = None
    why_not: str = ""  # if there is no trace


class Cost(NamedTuple):
    text: str
    is_wasteful: bool


class Line(NamedTuple):
    number: int
    text: str
    costs: Sequence[Cost]


class Row(NamedTuple):
    left: Line | None
    right: Line | None
    is_changed: bool


def comparison_as_html(old: Version, new: Version, model: Profile) -> str:
    sums = [_sums(each.trace, model) for each in (old, new)]
    totals = [
        (title, [_total(each, unit) for each in sums], _change(sums[0], sums[1], unit))
        for unit, title in _units(model, new).items()
        if any(unit in each for each in sums)
    ]
    sides = [(each, _badge(each), _findings(each)) for each in (old, new)]
    return render(
        __file__, "comparison", sides, _results(old, new), totals, _listings(old, new, model)
    )


def times_as_html(titles: Sequence[str], rows: Mapping[str, Sequence[Timed]]) -> str:
    """A bar for each version at each value. Only a sound time has one, or can be the fastest."""
    sound = [each for row in rows.values() for each in row if each.is_sound]
    longest = max((each.quartiles[2] for each in sound), default=0) or 1
    fastest = min(sound, key=lambda each: each.median) if len(sound) > 1 else None
    # It leads only if its spread is clear of all the others.
    if fastest and any(e is not fastest and e.quartiles[0] <= fastest.quartiles[2] for e in sound):
        fastest = None
    return render(__file__, "times", titles, rows, longest, fastest, duration)


def speed_up(old: Timed, new: Timed) -> str:
    if not (old.is_sound and new.is_sound and old.median and new.median):
        return ""
    if abs(old.nbytes - new.nbytes) > _LIKE_WORK * new.nbytes:
        return "The two move different amounts of data, so hold their GB/s against each other."
    quick, slow = sorted((old, new), key=lambda each: each.median)
    if quick.quartiles[2] >= slow.quartiles[0]:
        return "The two take the same time, within their spread."
    ratio = number(slow.median / quick.median, 3)
    return (
        f"The last run's version is {ratio}× as fast."
        if quick is new
        else f"The kept version is {ratio}× as fast."
    )


def _badge(version: Version) -> str:
    if not (trace := version.trace):
        return verdict.badge(None, "Not run", [version.why_not])
    share = (
        "" if trace.is_whole else f"{len(trace.groups):,} of {trace.group_count:,} groups recorded"
    )
    is_good = None if trace.notes and not trace.findings else not trace.findings
    return verdict.badge(is_good, headline(trace), [trace.say(share)])


def _findings(version: Version) -> list[tuple[str, str]]:
    found = version.trace.findings if version.trace else []
    shown = [(LABELS[each.kind], each.message) for each in found[:_MOST_FINDINGS]]
    return shown + [("", f"And {len(found) - len(shown)} more.")] * (len(found) > len(shown))


def _results(old: Version, new: Version) -> list[tuple[str, str]]:
    """For each buffer that either changes, how the two left it."""
    if not (old.trace and new.trace):
        return []
    ours, theirs = old.trace, new.trace
    shared = [name for name in theirs.buffers if name in ours.buffers]
    if any(ours.before[name].tobytes() != theirs.before[name].tobytes() for name in shared):
        return [
            ("Results", "The two start from different data, so their results are not compared.")
        ]
    rows = []
    for name in shared:
        a, b = ours.buffers[name].ravel(), theirs.buffers[name].ravel()
        text = "The two differ."
        if a.tobytes() == b.tobytes():
            text = f"The same in both, bit for bit ({count(a.size, 'element')})."
        elif a.dtype == b.dtype and not a.dtype.names:
            differs = (a.view("u1") != b.view("u1")).reshape(a.size, -1).any(axis=1)
            with np.errstate(all="ignore"):
                largest = abs(a.astype(float) - b.astype(float))[differs].max()
            first = [int(i) for i in np.unravel_index(differs.argmax(), theirs.buffers[name].shape)]
            text = f"They differ in {differs.sum():,} of {count(a.size, 'element')}"
            text += f", by {number(largest, 3)} at most" * bool(np.isfinite(largest))
            text += f". The first is {name}{first}."
        if {a.tobytes(), b.tobytes()} != {ours.before[name].tobytes()}:
            rows.append((name, text))
    return rows


def _units(model: Profile, version: Version) -> dict[str, str]:
    local = version.trace.say("Local") if version.trace else "Local"
    return {
        model.segment: "Global memory",
        "bank turn": f"{local} memory",
        "constant turn": "Constant memory",
    }


def _unit(space: str, model: Profile) -> str:
    return {"local": "bank turn", "constant": "constant turn"}.get(space, model.segment)


def _sums(trace: Trace | None, model: Profile) -> dict[str, Counter[str]]:
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    for each in trace.costs(model) if trace else ():
        sums[_unit(each.space, model)].update(turns=each.turns, fewest=each.fewest_turns)
    return dict(sums) | ({"": Counter()} if trace and trace.is_whole else {})


def _total(sums: Mapping[str, Counter[str]], unit: str) -> tuple[str, str]:
    if unit not in sums:
        return "none" if sums else "", ""
    return count(sums[unit]["turns"], unit), f"at best {sums[unit]['fewest']:,}"


def _change(
    old: Mapping[str, Counter[str]], new: Mapping[str, Counter[str]], unit: str
) -> Cost | None:
    """Only whole recordings can be held against each other."""
    if not all(unit in each and "" in each for each in (old, new)):
        return None
    before, after = old[unit]["turns"], new[unit]["turns"]
    share = round(100 * abs(after - before) / before)
    return (
        Cost(f"{share:,}% {'more' if after > before else 'fewer'}", after > before)
        if share
        else None
    )


def _listings(old: Version, new: Version, model: Profile) -> list[tuple[str, list[Row | None]]]:
    """The kernels' files are paired whatever they are called, and headers by name."""
    (old_main, *old_headers), (main, *headers) = old.setup.files, new.setup.files
    pairs = [(old_main, main), *((name, name) for name in dict.fromkeys(headers + old_headers))]
    listings = [
        (right, _rows(_lines(old, left, model), _lines(new, right, model))) for left, right in pairs
    ]
    forms = ([Line(0, text, ()) for text in form_lines(each.setup)] for each in (old, new))
    changes: list[Row | None] = [row for row in _paired(*forms) if row.is_changed]
    return [(name, rows) for name, rows in [*listings, ("The form", changes)] if any(rows)]


def _lines(version: Version, file: str, model: Profile) -> list[Line]:
    sums: dict[int, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for each in version.trace.costs(model) if version.trace else ():
        if each.file == file:
            unit = _unit(each.space, model)
            sums[each.line][unit].update(turns=each.turns, fewest=each.fewest_turns)
    text = clean_text(file, version.setup.files.get(file, "")).rstrip("\n")
    return [
        Line(at, line[:300], [
            Cost(count(n["turns"], unit), n["turns"] >= NOTABLE_WASTE * n["fewest"])
            for unit, n in sums[at].items()
        ])
        for at, line in enumerate(text.split("\n") if text else (), start=1)
    ]  # fmt: skip


def _paired(left: Sequence[Line], right: Sequence[Line]) -> Iterator[Row]:
    texts = [[line.text.rstrip() for line in side] for side in (left, right)]
    is_long = max(map(len, texts)) > _MOST_TO_MATCH  # then common lines are skipped, for speed
    for kind, a, b, c, d in SequenceMatcher(None, texts[0], texts[1], is_long).get_opcodes():
        yield from (Row(*pair, kind != "equal") for pair in zip_longest(left[a:b], right[c:d]))


def _rows(left: Sequence[Line], right: Sequence[Line]) -> list[Row | None]:
    """The lines that changed or that cost something. None stands for those left out."""
    rows = list(_paired(left, right))
    wanted = [
        at
        for at, row in enumerate(rows)
        if row.is_changed or any(line and line.costs for line in (row.left, row.right))
    ]
    near = {at + step for at in wanted[:_MOST_ROWS] for step in range(-_CONTEXT, _CONTEXT + 1)}
    return [
        row if at in near else None
        for at, row in enumerate(rows)
        if at in near or at - 1 in near or not at
    ]
