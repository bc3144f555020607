"""A program from a user's own text, as editors and web pages leave it."""

import re
import shlex
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_SOURCE
from kernelscope_engine.base.paths import KERNELS
from kernelscope_engine.device.launch import Language, Program
from kernelscope_engine.tracing.parse.lexer import tokens_of


def foreign_program(
    source: object,
    defines: Mapping[str, object],
    headers: Mapping[str, object],
    language: object = None,
) -> Program:
    """With no `language`, the text tells."""
    texts = {name: clean_text(name, text) for name, text in headers.items()}
    main = clean_text("source", source)
    for _ in range(2):  # one of ours may include another
        wanted = re.findall(r'include\s*["<]([\w.]+)[">]', "\n".join([main, *texts.values()]))
        texts |= {n: text for n, text in own_headers().items() if n in wanted and n not in texts}
    macros = {name: _define(name, value) for name, value in defines.items()}
    if language not in (None, "opencl", "cuda"):
        raise InputError(f"language must be 'cuda', 'opencl' or None, not {language!r}.")
    if (language or language_of(main, *texts.values())) == "cuda":
        return Program(main, "kernel.cu", macros, texts, is_foreign=True, language="cuda")
    return Program(main, defines=macros, headers=texts, is_foreign=True)


def language_of(*texts: str) -> Language:
    """CUDA has a `__global__`, unless that is a macro for OpenCL's word, or the reverse."""
    if not any("__global__" in text for text in texts):
        return "opencl"
    words = [token.value for text in texts for token in tokens_of(text) if token.value != " "]
    is_macro = "__kernel" in words or ("__global__", "kernel") in pairwise(words)
    return "cuda" if "__global__" in words and not is_macro else "opencl"


def check_source_size(texts: Iterable[str]) -> None:
    if (length := sum(map(len, texts))) > MAX_SOURCE:
        raise InputError(
            f"The source has {length:,} characters, past the limit of {MAX_SOURCE:,}; leave out "
            "what the kernel does not use."
        )


@cache
def own_headers() -> dict[str, str]:
    files = sorted(KERNELS.glob("*.h"))
    return {file.name: file.read_text(encoding="utf-8") for file in files}


def clean_text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} must be OpenCL C text, or CUDA, not {type(text).__name__}.")
    lines = re.sub(r"\r\n?", "\n", re.sub("[\ufeff\u200b\u2060]", "", text))
    return re.sub(r"[^\S\n\t]|[\0\ud800-\udfff]", " ", lines)


def read_defines(text: str) -> dict[str, str]:
    """From a compiler's options, such as `-D N=4 -DFAST`. The `-D` may be left out."""
    try:
        words = shlex.split(clean_text("defines", text))
    except ValueError as error:
        raise InputError(f"The defines cannot be read ({error}); close the quote.") from None
    pairs = [word.removeprefix("-D").partition("=") for word in words if word != "-D"]
    return {name: _define(name, value if is_set else None) for name, is_set, value in pairs}


def _define(name: str, value: object) -> str:
    text = "1" if value is None else str(int(value) if isinstance(value, bool) else value)
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?", name) or re.search(r"[\r\n]", text):
        raise InputError(f"defines has {name!r}; give each macro a C name and a one-line value.")
    return text
