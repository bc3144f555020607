"""One cell's sum, term by term: its bits, and a ledger beside float64."""

import numpy as np

from kernelscope_engine.base.checks import Array
from kernelscope_engine.base.words import labels, number, span
from kernelscope_engine.scene.arrangement import above, arrange, beside
from kernelscope_engine.scene.facts import launch_facts
from kernelscope_engine.scene.model import (
    Action,
    Board,
    Fact,
    Field,
    Mark,
    Outline,
    Panel,
    Role,
    Scene,
    Step,
    Track,
    Write,
    value_range,
)
from lessons.precision.experiment import Experiment
from lessons.precision.formats import Coding, real_operands
from lessons.precision.settings import COLUMNS, ROWS

PAGE = 8  # rows of the ledger on show
HEADINGS = ("k", "a", "b", "exact a×b", "product", "sum", "float64 sum", "error")
K, A, B, EXACT, PRODUCT, SUM, IDEAL, ERROR = range(len(HEADINGS))


class _Ledger:
    """Real values and their roles, with a row for each k and a last one for the store."""

    def __init__(self, e: Experiment) -> None:
        s, coded = e.settings, e.coded
        cell = slice(None), s.row, s.column
        real_a, real_b = real_operands(s)
        real_a, real_b = real_a[s.row], real_b[:, s.column]
        self.raw = [e.a[:, s.row, 0], e.b[:, 0, s.column], e.products[cell], e.sums[cell]]
        self.codings = [coded.a, coded.b, coded.sum, coded.sum]
        a, b, product, total = map(Coding.decode, self.codings, self.raw)
        ideal = np.cumsum(real_a * real_b)
        terms = np.stack([np.arange(s.k), a, b, a * b, product, total, ideal, total - ideal], 1)
        out = coded.out.decode(e.run.output)[cell[1:]]
        self.values = np.vstack([terms, [*[np.nan] * SUM, out, ideal[-1], out - ideal[-1]]])

        roles = np.full(self.values.shape, Role.REFERENCE)
        roles[:, K], roles[-1, :SUM] = Role.CONSTANT, Role.ABSENT
        roles[:-1, A] = _role(False, coded.a.clips(real_a))
        roles[:-1, B] = _role(False, coded.b.clips(real_b))
        # The steps of a byte are no powers of two, so decoding rounds in float64's last place.
        is_rounded = ~np.isclose(product, a * b, rtol=1e-15, atol=0)
        roles[:-1, PRODUCT] = _role(is_rounded, ~np.isfinite(product))
        roles[:-1, SUM] = _role(e.sums[cell] != e.unrounded_sums[cell], e.sum_saturated[cell])
        roles[-1, SUM] = _role(out != total[-1], e.store_saturated[cell[1:]])
        self.roles = roles


def _role(is_rounded: Array | bool, is_saturated: Array) -> Array:
    return np.where(is_saturated, Role.FAULT, np.where(is_rounded, Role.ROUNDED, Role.DATA))


def build_scene(e: Experiment) -> Scene:
    s, ledger, board = e.settings, _Ledger(e), Board()
    operands = board.add(_bits("Operands", ["a", "b"], e.coded.a))
    accumulator = board.add(_bits("Accumulator", ["product", "sum"], e.coded.sum))
    result, table = board.add(_result(e)), board.add(_table(ledger, s.k))
    followed = Mark(Outline.WINDOW, result.cell(0, s.row, s.column))
    values, roles = ledger.values.tolist(), ledger.roles.tolist()
    patterns = [p.tolist() for p in map(Coding.patterns, ledger.codings, ledger.raw)]

    def entries(k: int, *columns: int) -> list[Write]:
        return [
            Write(table.first + k * len(HEADINGS) + c, values[k][c], roles[k][c]) for c in columns
        ]

    def marked(outline: Outline, k: int, column: int, bits: int, size: int = 1) -> list[Mark]:
        in_table = table.first + k * len(HEADINGS) + column
        return [Mark(outline, in_table, 1, size), Mark(outline, bits, size, 1), followed]

    actions, by_term, by_part = list[Action](), [], []
    who = f"D[{s.row}][{s.column}]"
    for k, (loading_a, loading_b, multiplying, adding) in enumerate(_sites(e)):
        a, b, product, total = (each[k] for each in patterns)
        bits = [Write(operands.first, a, Role.DATA), Write(operands.first + 1, b, Role.DATA)]
        marks = marked(Outline.LOAD, k, A, operands.first, 2)
        start = len(actions)
        actions.append(Action([bits[0], *entries(k, K, A)], marks, *loading_a, k // PAGE))
        actions.append(Action([bits[1], *entries(k, B)], marks, *loading_b, k // PAGE))
        for site, offset, pattern, columns in (
            (multiplying, 0, product, (PRODUCT, EXACT)),
            (adding, 1, total, (SUM, IDEAL, ERROR)),
        ):
            cell = accumulator.first + offset
            writes = [Write(cell, pattern, Role.DATA), *entries(k, *columns)]
            marks = marked(Outline.CHANGE, k, columns[0], cell)
            actions.append(Action(writes, marks, *site, k // PAGE))
        loads, multiplies, adds = _captions(values, roles, k)
        by_term.append(
            Step(range(start, len(actions)), f"{who}, k = {k}:", f"{multiplies}; {adds}.")
        )
        for part, caption in (([0, 1], loads), ([2], multiplies), ([3], adds)):
            by_part.append(Step([start + n for n in part], f"{who}, k = {k}:", f"{caption}."))

    store = e.trace.events[e.trace.events["is_store"]][s.row]
    marks = [Mark(Outline.STORE, table.first + s.k * len(HEADINGS) + SUM), followed]
    where = e.trace.program.file, int(store["line"])
    actions.append(Action(entries(s.k, SUM, IDEAL, ERROR), marks, *where, s.k // PAGE))
    last = Step([len(actions) - 1], who, _stored(values[-1], roles[-1][SUM], values[-2][SUM]))
    return Scene(
        description="The bits of one sum's operands and accumulator, and a ledger of its terms.",
        panels=board.panels,
        boxes=arrange(
            above(beside(operands, result), accumulator, table),
            above(beside(above(operands, accumulator), result), table),
        ),
        actions=actions,
        tracks=[
            Track("Term", "One product and its addition", [*by_term, last]),
            Track("Operation", "A load, a product or an addition", [*by_part, last]),
        ],
        sources=e.trace.program.files,
        facts=_facts(e, ledger),
        legend={Role.FAULT: "saturated", Role.REFERENCE: "float64", Role.CONSTANT: "term"},
        outline_names={Outline.WINDOW: "followed"},
        opening=_opening(ledger),
    )


def _sites(e: Experiment) -> list[list[tuple[str, int]]]:
    """For each k: where a and b were loaded, the product made, and the followed row's sum set."""
    events, watches, depth, row = e.trace.events, e.trace.watches, e.settings.k, e.settings.row
    is_product = watches["name"] == "product"
    numbers = [events["site"][events["buffer"] == name][:depth] for name in ("A", "B")]
    numbers += [watches["site"][wanted][row::ROWS][:depth] for wanted in (is_product, ~is_product)]
    places = [(site.file, site.line) for site in e.trace.sites]
    return [[places[each] for each in turn] for turn in np.stack(numbers, 1).tolist()]


def _captions(values: list[list[float]], roles: list[list[int]], k: int) -> tuple[str, str, str]:
    _, a, b, exact, product, total, _, _ = values[k]
    before = values[k - 1][SUM] if k else 0
    clipped = ", saturated on the way in" if Role.FAULT in roles[k][A : B + 1] else ""
    multiplies = {
        Role.DATA: f"the product {number(product)} is exact",
        Role.ROUNDED: f"the product is rounded by {number(product - exact, 2)}",
        Role.FAULT: f"the product {number(exact)} is too large to hold",
    }[Role(roles[k][PRODUCT])]
    if roles[k][SUM] == Role.FAULT:
        adds = f"the sum has run out of range, and is {number(total)}"
    elif total == before and product:
        adds = (
            f"{number(before)} + {number(product)} rounds back to {number(total)}: the term is lost"
        )
    elif roles[k][SUM] == Role.ROUNDED:
        adds = f"the sum is rounded by {number(total - before - product, 2)}, to {number(total)}"
    else:
        adds = f"adding it is exact, and gives {number(total)}"
    return f"a is {number(a)} and b is {number(b)}{clipped}", multiplies, adds


def _stored(last: list[float], role: int, total: float) -> str:
    if not np.isfinite(total):
        return f"overflowed on the way, and stays so; float64 gives {number(last[IDEAL])}."
    how = {Role.FAULT: f"has no room for {number(total)}, so it is", Role.ROUNDED: "is rounded and"}
    verb = how.get(Role(role), "is")
    return f"{verb} stored as {number(last[SUM])}; float64 gives {number(last[IDEAL])}."


def _opening(ledger: _Ledger) -> int:
    """The end of the ledger's page on which a term is first lost, or else of the first."""
    sums, products = ledger.values[:-1, SUM], ledger.values[1:-1, PRODUCT]
    lost = np.flatnonzero((sums[1:] == sums[:-1]) & (products != 0)) + 1
    end = (lost[0] // PAGE + 1) * PAGE if len(lost) else PAGE
    is_saturated = ledger.roles[-1, SUM] == Role.FAULT
    return int(min(end, len(sums) + is_saturated))


def _bits(title: str, names: list[str], coding: Coding) -> Panel:
    shape = (1, len(names), 1)
    return Panel(
        kind="bits",
        title=title,
        note=f"{8 * coding.dtype.itemsize} bits",
        weight=coding.dtype.itemsize / 12,
        values=np.full(shape, np.nan),
        roles=np.full(shape, Role.EMPTY),
        row_labels=names,
        bit_fields=coding.fields,
        hover={Role.DATA: "The bits of {row}, highest first"},
    )


def _result(e: Experiment) -> Panel:
    a, b = real_operands(e.settings)
    real = e.coded.out.decode(e.run.output)
    about = "D[{row}][{column}] = {value}\nfloat64 gives {ideal}"
    return Panel(
        title="Result",
        note="all sums",
        weight=0.35,
        aspect=1.35,
        values=real[None],
        roles=_role(False, e.saturated)[None],
        scale=value_range(real),
        row_labels=labels(range(ROWS)),
        column_labels=labels(range(COLUMNS)),
        hover={Role.DATA: about, Role.FAULT: f"{about}\nA value on its way was out of range."},
        fields={"ideal": Field("cell", a @ b)},
    )


def _table(ledger: _Ledger, depth: int) -> Panel:
    pages = depth // PAGE + 1
    roles = np.full((pages * PAGE, len(HEADINGS)), Role.ABSENT)
    roles[: depth + 1] = np.where(ledger.roles == Role.ABSENT, Role.ABSENT, Role.EMPTY)
    shape = (pages, PAGE, len(HEADINGS))
    firsts = range(0, depth + 1, PAGE)
    return Panel(
        kind="lanes",
        title="Term by term",
        note="as real numbers; after the last comes what is stored",
        aspect=2.9,
        weight=1.2,
        values=np.full(shape, np.nan),
        roles=roles.reshape(shape),
        scale=(-1e30, 3e30),  # one shade: the columns do not compare
        block_labels=[
            f"terms {span(k, max(k, min(k + PAGE, depth) - 1))} of {depth:,}" for k in firsts
        ]
        if pages > 1
        else (),
        column_labels=HEADINGS,
        hover={Role.DATA: "{column}: {value}"},
    )


def _facts(e: Experiment, ledger: _Ledger) -> list[Fact]:
    rounded = np.count_nonzero(ledger.roles[:-1] == Role.ROUNDED, axis=0)
    return [
        Fact("bytes per operand", e.coded.a.dtype.itemsize),
        Fact("bytes per sum", e.coded.sum.dtype.itemsize),
        Fact("products rounded", rounded[PRODUCT]),
        Fact("additions rounded", rounded[SUM]),
        Fact(f"of {ROWS * COLUMNS} cells saturated", int(e.saturated.sum())),
        launch_facts(e.trace)[-1],
    ]
