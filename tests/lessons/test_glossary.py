"""The glossary, and the route through the course."""

import ast
import re

import pytest

from kernelscope_engine.base.paths import ROOT
from lessons._course import glossary, primer, route
from lessons._course.catalog import LESSONS, NAMES
from lessons._course.terms import TERMS

ORDER = [route.HOME, *NAMES, "workbench"]
ALL = [term for terms in TERMS.values() for term in terms]
# How a word appears in prose, where that is not its name.
FORMS = {
    "Vector lane": "lane",
    "Memory segment": "segment",
    "Coalescing": "coalesc",
    "Alignment": "align",
    "Unrolling": "unroll",
    "Head and tail": r"head\b|tail\b",
    "Quantised": "quantised|fixed.point|zero point",
    "Half": r"a half\b|halves",
    "Saturation": "saturat",
    "Async copy": "async",
    "Branch divergence": "diverge",
    "Race": r"races?\b",
}


def words_of(name):
    """Every sentence that a lesson's page can show, whatever the settings."""
    texts = []
    for part in ("prose", "story", "questions", "settings"):
        source = ROOT / "lessons" / name / f"{part}.py"
        nodes = list(ast.walk(ast.parse(source.read_text("utf-8") if source.exists() else "")))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = [n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
        texts += [n.value for n in constants if isinstance(n.value, str) and " " in n.value]
    return "\n".join(texts)


WORDS = {name: words_of(name) for name in NAMES}


def lessons_that_use(term):
    form = FORMS.get(term.name, re.escape(term.name))
    return [name for name in NAMES if re.search(rf"\b(?:{form})", WORDS[name], re.IGNORECASE)]


def test_no_word_is_used_before_it_is_explained():
    early = {
        term.name: uses[0]
        for term in ALL
        if (uses := lessons_that_use(term)) and ORDER.index(uses[0]) < ORDER.index(term.page)
    }
    assert early == {}
    assert lessons_that_use(next(t for t in ALL if t.name == "Local memory"))[0] == "conv3x3"


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_s_new_words_are_few(name):
    _, words = glossary.terms_for(name)
    assert 2 <= len(words.markdown.splitlines()) <= 7
    assert len(words.markdown) < 850


def test_the_home_page_explains_all_of_its_words():
    shown = primer.BASICS + "".join(meaning for _, _, meaning in primer.TERMS)
    assert [t.name for t in glossary.first_used_in(route.HOME) if t.meaning[1:] not in shown] == []


def test_the_glossary_has_each_word_once_with_a_link_to_a_page():
    blocks = glossary.blocks(lambda name: f"{name}.html")
    rows = [row for b in blocks for row in getattr(b, "markdown", "").splitlines() if row[0] == "|"]
    assert {row.count("|") for row in rows} == {4}
    for term in ALL:
        (row,) = [row for row in rows if row.startswith(f"| **{term.name}**")]
        assert term.cuda in row
        name = term.seen_in or term.page
        assert name in [*ORDER, "device"]
        assert row.endswith(f"({name}.html) |") == bool(route.page_named(name))


def test_the_route_takes_the_lessons_in_order_and_ends_in_practice():
    names = [stop.name for leg in route.COURSE for stop in leg.stops]
    assert names == [*NAMES, "workbench", "exercises"]
    assert [route.page_named(name) for name in NAMES] == list(LESSONS)
    assert route.numbered(LESSONS[2]) == "3. GEMM"
    assert {stop.name for leg in route.READERS for stop in leg.stops} <= {
        *names,
        "device",
        "glossary",
    }
