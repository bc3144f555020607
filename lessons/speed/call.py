"""The lesson's run as a public call of `ops`."""

from lessons._kit.call import Call
from lessons.speed.rungs import Recording


def call_of(e: Recording) -> Call:
    return Call("gemm", {"a": e.a, "b": e.b}, {"variant": e.rung.variant})
