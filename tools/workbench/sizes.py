"""Sizes as arithmetic over names, such as `M x K` or `ceil(N/16)*16`. Nothing is run as code."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.words import listing
from kernelscope_engine.device.launch import Program

Number = int | float

MOST_CHARACTERS = 200
_MOST_AXES, _MOST_DEPTH, _LARGEST = 8, 12, 2**64
_NAME = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_DECIMAL = r"(?P<real>(?:\d+\.\d*|\.\d+|\d+(?=e[-+]?\d))(?:e[-+]?\d+)?)f?|(?P<whole>\d+)u?l{0,2}"
_LEVELS = (r"<<|>>", r"[-+]", r"\*(?!\*)|//?|%")
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<<": lambda a, b: operator.lshift(_whole(a), min(_whole(b), 128)),
    ">>": lambda a, b: operator.rshift(_whole(a), _whole(b)),
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ceil": math.ceil,
    "floor": math.floor,
    "cdiv": lambda a, b: -(-a // b),
    "min": min,
    "max": max,
    "sqrt": math.sqrt,
    "log2": math.log2,
}
_BYTES = {"char": 1, "short": 2, "half": 2, "int": 4, "float": 4, "long": 8, "double": 8}
_SIZEOF = re.compile(rf"sizeof\s*\(\s*(?:unsigned\s+|u)?({'|'.join(_BYTES)})(2|4|8|16)?\s*\)")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_CONSTANT = re.compile(
    r"^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+(.+)"
    r"|^(?:static +)?const(?:expr)?(?: +\w+){1,3}? +(\w+) *=([^;\n]+);",
    re.MULTILINE,
)


class Scope:
    """Names and the texts that define them, which may use one another."""

    def __init__(self, texts: Mapping[str, str], reals: Iterable[str] = ()) -> None:
        """In the text of one of `reals`, 1/2 is 0.5. In any other it is 0, as in C."""
        self.texts, self._reals = texts, set(reals)
        self._values: dict[str, Number] = {}
        self._needs: dict[str, set[str]] = {}
        self._open: list[str] = []

    def __getitem__(self, name: str) -> Number:
        if name not in self._values:
            if name in self._open or len(self._open) > _MOST_DEPTH:
                circle = " from ".join([*self._open, name])
                raise InputError(f"Sizes are worked out in a circle ({circle}); give one a number.")
            self._open.append(name)
            try:
                parser = _Parser(name, self.texts[name], self, is_real=name in self._reals)
                self._values[name], self._needs[name] = parser.number(), parser.names
            finally:
                self._open.pop()
        return self._values[name]

    def numbers(self) -> dict[str, Number]:
        """All that have a value: a define may be any text."""
        found = {}
        for name in self.texts:
            with suppress(InputError):
                found[name] = self[name]
        return found

    def needs(self, name: str) -> set[str]:
        """It, and every name that its value comes from."""
        self[name]
        return {name} | self._needs[name]

    def number(self, what: str, text: str, is_real: bool = False) -> Number:
        return _Parser(what, text, self, is_real).number()

    def sizes(self, what: str, text: str) -> tuple[int, ...]:
        """Between plain numbers alone, `*` parts two axes as `x` does."""
        parts = re.split(r"\s*[x×*,]\s*|\s+", text.strip().strip("()[]").rstrip(",").lower())
        is_plain = all(re.fullmatch(r"[0-9]{1,12}", part) for part in parts)
        found = list(map(int, parts)) if is_plain else _Parser(what, text, self).axes()
        if len(found) > _MOST_AXES or not all(n >= 1 and n == int(n) for n in found):
            comes_to = "" if is_plain else f", which comes to {'x'.join(f'{n:g}' for n in found)}"
            raise InputError(
                f"{what} is {text[:40]!r}{comes_to}; give sizes from 1 up, such as 64 or 6x7."
            )
        return tuple(map(int, found))

    def names_in(self, text: str) -> set[str]:
        """Those that some sizes come from."""
        parser = _Parser("", text, self)
        with suppress(InputError):
            parser.axes()
        return parser.names


def read_named_sizes(text: str) -> dict[str, str]:
    """From such as `M=6, N=7 K=2*N`."""
    before, *parts = re.split(r"\b([A-Za-z_]\w*)\s*=", text, flags=re.ASCII)
    names, texts = parts[::2], [each.strip().rstrip(",; \n") for each in parts[1::2]]
    if before.strip() or not all(texts) or len(set(names)) < len(names):
        raise InputError(f"The sizes are {text[:40]!r}; name each once, as in M=6, N=7.")
    return dict(zip(names, texts, strict=True))


def constants_of(program: Program) -> dict[str, str]:
    """Its defines, and those macros and outermost constants that its text gives just one value."""
    found = defaultdict(set)
    for text in program.files.values():
        for macro, body, constant, value in _CONSTANT.findall(_COMMENT.sub(" ", text)):
            found[macro or constant].add((body or value).strip())
    return {name: each.pop() for name, each in found.items() if len(each) == 1} | {
        **program.defines
    }


def with_constant(text: str, name: str, value: str) -> str:
    """The source, with another value wherever it defines that macro or constant."""

    def changed(found: re.Match[str]) -> str:
        if name not in (found[1], found[3]):
            return found[0]
        body = 2 if found[1] else 4
        comment = re.search(r"\s*/[/*].*|\r?$", found[body])
        assert comment
        return text[found.start() : found.start(body)] + value + comment[0] + ";" * (body == 4)

    return _CONSTANT.sub(changed, text)


class _Parser:
    def __init__(self, what: str, text: str, scope: Scope, is_real: bool = False) -> None:
        self.names: set[str] = set()
        self._what, self._given, self._scope = what, text, scope
        self._text, self._at = text.replace("−", "-").strip(), 0
        self._is_exact, self._has_axes = is_real, False

    def number(self) -> Number:
        return self._read(lambda: [self._level()])[0]

    def axes(self) -> list[Number]:
        self._has_axes = True
        if len(self._text) <= MOST_CHARACTERS and re.fullmatch(r"\[.*\]|\(.*\)", self._text):
            with suppress(InputError):  # or else they are those of (n+1)x(m+1)
                inner = _Parser(self._what, self._text[1:-1], self._scope)
                found, self.names = inner.axes(), inner.names
                return found

        def each_axis() -> list[Any]:
            found = [self._level()]
            while self._take(r"[x×X,]", r"|(?<=\s)(?=\S)") is not None and self._text[self._at :]:
                found.append(self._level())
            return found

        return self._read(each_axis)

    def _read(self, read: Callable[[], list[Any]]) -> list[Number]:
        if len(self._text) > MOST_CHARACTERS:
            raise self._refusal(f"use at most {MOST_CHARACTERS} characters")
        try:
            found = [_plain(number) for number in read()]
        except InputError:
            raise
        except ZeroDivisionError:
            raise self._refusal("it divides by 0") from None
        except (ArithmeticError, TypeError, ValueError, RecursionError):
            raise self._refusal("that cannot be worked out") from None
        if self._at < len(self._text):
            raise self._refusal()
        return found

    def _refusal(self, fix: str = "") -> InputError:
        usual = "sizes such as 64, 6x7 or M x K" if self._has_axes else "a number, such as 4 or 2*N"
        return InputError(f"{self._what} is {self._given[:40]!r}; {fix or f'give {usual}'}.")

    def _take(self, pattern: str, otherwise: str = "") -> str | None:
        start = len(self._text) - len(self._text[self._at :].lstrip())
        if not (match := re.compile(pattern + otherwise).match(self._text, start)):
            return None
        self._at = match.end()
        return match[0]

    def _level(self, level: int = 0) -> Any:
        if level == len(_LEVELS):
            return self._signed()
        value = self._level(level + 1)
        while sign := self._take(_LEVELS[level]):
            other = self._level(level + 1)
            value = _OPERATIONS[sign](value, other) if sign != "/" else self._divided(value, other)
            if abs(value) > _LARGEST and not isinstance(value, float):
                raise OverflowError
        return value

    def _divided(self, a: Any, b: Any) -> Any:
        if isinstance(a, float) or isinstance(b, float):
            return a / b
        return Fraction(a, b) if self._is_exact else math.trunc(Fraction(a, b))

    def _signed(self) -> Any:
        if sign := self._take(r"[-+]"):
            return -self._signed() if sign == "-" else self._signed()
        value = self._operand()
        if self._take(r"\*\*"):
            power = self._signed()
            if math.pow(value, power) > _LARGEST:  # quickly, before the exact one
                raise OverflowError
            return value**power if 0 <= power <= 64 else math.pow(value, power)
        return value

    def _operand(self) -> Any:
        if self._take(r"\("):
            return self._closed(self._level())
        if not self._has_axes and (digits := self._take(r"0[xX][0-9a-fA-F]+[uU]?")):
            return int(digits.rstrip("uU"), 16)
        if digits := self._take(f"(?ai:{_DECIMAL})"):
            real, whole = re.findall(_DECIMAL, digits.lower())[0]
            return float(real) if real else int(whole)
        if truth := self._take(r"(?i:true|false)\b"):
            return int(truth.lower() == "true")
        if text := self._take(_SIZEOF.pattern):
            element, lanes = _SIZEOF.findall(text)[0]
            return _BYTES[element] * int(lanes or 1)
        if call := self._take(rf"({'|'.join(_FUNCTIONS)})\s*\("):
            return self._call(call.rstrip("( \t"))
        return self._named()

    def _call(self, name: str) -> Any:
        """What is to be rounded is divided exactly."""
        was_exact, self._is_exact = self._is_exact, self._is_exact or name in ("ceil", "floor")
        args = [self._level()]
        while self._take(","):
            args.append(self._level())
        self._is_exact = was_exact
        return self._closed(_FUNCTIONS[name](*args))

    def _closed(self, value: Any) -> Any:
        if not self._take(r"\)"):
            raise self._refusal()
        return value

    def _named(self) -> Number:
        """The longest name that is known, since `MxK` is two."""
        if not (word := self._take(_NAME.pattern)):
            raise self._refusal()
        cuts = [at for at, letter in enumerate(word) if letter in "xX" and self._has_axes]
        name = next(
            (word[:at] for at in [len(word), *cuts[::-1]] if word[:at] in self._scope.texts), ""
        )
        if not name:
            known = listing([*self._scope.texts][:12]) if self._scope.texts else ""
            give = "sizes" if self._has_axes else "a number"
            raise self._refusal(
                f"give {give}, or say what {word[:40]} is among the named sizes"
                + f" (it can use {known})" * bool(known)
            )
        self._at -= len(word) - len(name)
        self.names |= self._scope.needs(name)
        return self._scope[name]


def _plain(number: Any) -> Number:
    is_whole = number == int(number)  # which an infinity cannot be made
    return int(number) if is_whole and not isinstance(number, float) else float(number)


def _whole(number: Any) -> int:
    if number != int(number):
        raise ValueError
    return int(number)
