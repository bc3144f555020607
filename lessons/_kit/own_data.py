"""Where a lesson's tensors come from."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self, TypeVar
from urllib.parse import quote_plus

from kernelscope_engine.base.checks import Array, converted
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.data.own import OwnData
from kernelscope_engine.data.text import read_text

SOURCES = COUNTING, RANDOM, PICTURE, TYPED, UPLOAD = (
    "counting", "random", "picture", "typed", "upload"
)  # fmt: skip
NUMBERS = "numbers"  # the URL parameter that holds typed text
TOO_LONG = "too long"  # stands for text that a URL cannot hold
_LONGEST_IN_A_URL = 1800  # characters, once escaped

AnySettings = TypeVar("AnySettings")


class Fitted(OwnData):
    """A lesson's operands, under its names and in its shapes and type."""

    def __init__(
        self,
        arrays: Mapping[str, Array],
        origin: OwnData,
        notes: Sequence[str],
        decides: Collection[str],
    ) -> None:
        super().__init__(arrays, origin.source, notes=notes, text=origin.text)
        self.origin = origin  # as it was read
        self.decides = frozenset(decides)  # the settings that it overrides


@dataclass(frozen=True, kw_only=True)
class TakesData(ABC):
    """The base of a lesson's settings, if it offers SOURCES."""

    EXAMPLE: ClassVar[str]  # what the box holds at first
    TAKES: ClassVar[str]  # the arrays that the lesson wants, in a sentence of Markdown

    data: str = RANDOM
    seed: int = 0
    own: Fitted | None = None

    def __post_init__(self) -> None:
        if self.own is not None and not isinstance(self.own, Fitted):  # it would be ignored
            raise TypeError("Give a lesson its data with kernelscope.data.with_arrays.")

    @abstractmethod
    def fitted_to(self, own: OwnData) -> Self:
        """These settings with `own` and the shape that it implies."""

    @property
    def is_own(self) -> bool:
        return self.data in (TYPED, UPLOAD)

    @property
    def is_picture(self) -> bool:
        return self.data == PICTURE or (self.own is not None and self.own.origin.is_picture)

    def operand(self, name: str, otherwise: Array) -> Array:
        """The user's array of this name, if there is one, in the type of `otherwise`."""
        if not self.is_own:
            return otherwise
        if self.own is None:
            raise InputError(f"The data is “{self.data}”, but none was given; give some.")
        return converted(name, self.own[name], otherwise.dtype) if name in self.own else otherwise


def with_arrays(settings: AnySettings, own: OwnData) -> AnySettings:
    """The settings that run a lesson on `own`. Their `own.notes` say what was made of it."""
    if not isinstance(settings, TakesData):
        raise InputError("This lesson makes its own data; leave yours out.")
    own = own.origin if isinstance(own, Fitted) else own
    return replace(settings, data=UPLOAD if own.source else TYPED).fitted_to(own)


def with_parameters(settings: AnySettings, parameters: Mapping[str, str]) -> AnySettings:
    """For settings from a URL: typed data is its `numbers`, or else the lesson's example."""
    if not isinstance(settings, TakesData) or settings.data != TYPED:
        return settings
    if (text := parameters.get(NUMBERS, settings.EXAMPLE)) == TOO_LONG:
        raise InputError("The numbers were too many for a link; paste them in again.")
    return with_arrays(settings, read_text(text))


def own_parameters(settings: object) -> dict[str, str]:
    """What `with_parameters` needs in a URL, besides the controls."""
    if not isinstance(settings, TakesData) or settings.own is None or settings.data != TYPED:
        return {}
    return {NUMBERS: as_parameter(settings.own.text)}


def as_parameter(text: str) -> str:
    return text if len(quote_plus(text, errors="replace")) <= _LONGEST_IN_A_URL else TOO_LONG
