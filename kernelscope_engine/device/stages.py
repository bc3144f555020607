"""What a worker is busy with. It tells its pool, which then knows what to blame if it is lost."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum


class Stage(Enum):
    LOADING = "while the worker loaded its libraries and the driver"
    PARSING = "while the recorder read the source"
    BUILDING = "while the driver's compiler built the kernel"
    STARTING = "while PoCL ended the build and started the kernel"
    RUNNING = "while the kernel ran"
    REFERENCE = "while the reference ran"
    OTHER = "while no kernel was being built or run"


listeners: list[Callable[[Stage], None]] = []
_entered = [Stage.OTHER]


@contextmanager
def during(stage: Stage) -> Iterator[None]:
    _entered.append(stage)
    _announce()
    try:
        yield
    finally:
        _entered.pop()
        _announce()


def _announce() -> None:
    for listener in listeners:
        listener(_entered[-1])
