"""Many users on one computer: nobody's trouble is anybody else's."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from kernelscope_engine.base.sharing import WAITING, OneAtATime

PATIENCE = 60


class Left(Exception):
    pass


def leave(share, text):
    raise Left(text)


def stay(share, text):
    pass


@pytest.fixture
def threads():
    with ThreadPoolExecutor(4) as executor:
        yield executor


def test_those_who_ask_for_the_same_share_one_run_and_others_wait(threads):
    queue, go, started = OneAtATime(most_kept=1), threading.Event(), []

    def work(name, report):
        started.append(name)
        report(0.5, "halfway")
        go.wait(PATIENCE)
        return name

    def join(key, awaited):
        seen = threading.Event()
        future = threads.submit(
            queue.result, key, partial(work, key), lambda _, text: text == awaited and seen.set()
        )
        assert seen.wait(PATIENCE)
        return future

    users = [join("a", "halfway"), join("a", "halfway"), join("b", WAITING)]
    with pytest.raises(Left, match="halfway"):
        queue.result("a", partial(work, "a"), leave)
    with pytest.raises(Left, match="Waiting"):
        queue.result("never", partial(work, "never"), leave)
    assert started == ["a"]
    go.set()
    assert [user.result(PATIENCE) for user in users] == ["a", "a", "b"]
    assert (queue.kept("a"), queue.kept("b")) == (None, "b")
    assert queue.result("a", partial(work, "a"), stay) == "a"
    assert started == ["a", "b", "a"]


def test_work_that_all_have_left_ends_and_an_error_is_not_kept():
    queue = OneAtATime(most_kept=1)

    def endless(report):
        while not threading.Event().wait(0.01):
            report(0, "")

    with pytest.raises(Left):
        queue.result("a", endless, leave)
    with pytest.raises(ZeroDivisionError):
        queue.result("a", lambda report: 1 / 0, stay)
    assert queue.result("a", lambda report: 5, stay) == 5
