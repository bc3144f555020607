"""The course's words, with CUDA's beside them. Each is explained on the first page to use it."""

from collections.abc import Callable, Iterable

from lessons._course.route import label_of, page_named
from lessons._course.spellings import SPELLINGS
from lessons._course.terms import TERMS, Term
from lessons._kit.blocks import Block, Heading, Prose

TITLE = "Glossary: OpenCL and CUDA"
AIM = (
    "Kernelscope's kernels are OpenCL. CUDA has the same ideas under other names; the last tables "
    "set their code side by side."
)
_FALSE_FRIENDS = (
    "OpenCL's *local memory* is CUDA's *shared memory*; what CUDA calls "
    "local memory belongs to one thread. `__global` marks a pointer, but `__global__` marks a "
    "kernel. And OpenCL's global size counts work-items, where CUDA's grid size counts blocks."
)


def first_used_in(name: str) -> list[Term]:
    return [term for terms in TERMS.values() for term in terms if term.page == name]


def as_list(terms: Iterable[Term]) -> str:
    return "\n".join(f"- {term.heading}: {term.meaning}" for term in terms)


def terms_for(name: str) -> list[Block]:
    """The words that this page is the first to use, to stand under its player."""
    terms = first_used_in(name)
    return [Heading("New words"), Prose(as_list(terms))] if terms else []


def blocks(address: Callable[[str], str | None] = lambda name: None) -> list[Block]:
    """The whole glossary. `address` gives a page's URL from its name, or None for no link."""

    def link(name: str) -> str:
        label, url = label_of(name), address(name)
        return f"[{label}]({url})" if page_named(name) and url else label

    shown: list[Block] = []
    for topic, terms in TERMS.items():
        rows = [(t.heading, f"{t.sentence} {t.more}", link(t.seen_in or t.page)) for t in terms]
        shown += [Heading(topic), _table(("Word", "Meaning", "Watch it in"), rows)]
    shown += [Heading("Three false friends"), Prose(_FALSE_FRIENDS)]
    for topic, spellings in SPELLINGS.items():
        shown += [Heading(topic), _table(("OpenCL C", "CUDA", "What it is"), spellings)]
    return shown


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Prose:
    lines = [headings, ("---",) * len(headings), *rows]
    return Prose("\n".join(f"| {' | '.join(line)} |" for line in lines))
