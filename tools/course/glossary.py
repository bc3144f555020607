"""The course's words, with CUDA's beside them. Each is explained on the first page to use it."""

from collections.abc import Callable

from lessons._kit import table
from lessons._kit.terms import TERMS, Term
from tools.course import primer
from tools.course.catalog import LESSONS
from tools.course.route import HOME, LABELS
from tools.course.spellings import SPELLINGS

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


INTRODUCED_IN = dict.fromkeys(primer.WORDS, HOME) | {
    word: name for name, lesson in LESSONS.items() for word in lesson.words
}


def passages(address: Callable[[str], str]) -> dict[str, str]:
    """Markdown, by its heading. `address` gives a page's URL from its name."""

    def row(term: Term) -> tuple[str, str, str]:
        page = term.seen_in or INTRODUCED_IN.get(term.name, "workbench")
        return term.heading, f"{term.sentence} {term.more}", f"[{LABELS[page]}]({address(page)})"

    headings, of_code = ("Word", "Meaning", "Watch it in"), ("OpenCL C", "CUDA", "What it is")
    return {
        **{topic: table(headings, map(row, terms)) for topic, terms in TERMS.items()},
        "Three false friends": _FALSE_FRIENDS,
        **{topic: table(of_code, rows) for topic, rows in SPELLINGS.items()},
    }
