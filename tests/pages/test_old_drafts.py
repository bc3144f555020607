"""Drafts that began from other texts than today's. released/ has texts of release 0.1.0."""

import json
from pathlib import Path

import pytest

from kernelscope_engine.base.paths import KERNELS
from tools.workbench.drafts import digests, released_digests

GEMM, GEMM_KEY = "/workbench?lesson=gemm", "workbench gemm gemm_midgard.cl"
TODAY = (KERNELS / "gemm" / "gemm_midgard.cl").read_text(encoding="utf-8")
AFRESH, RUN = "Start from today's kernel", "Run (Ctrl+Enter)"


def released(name):
    return (Path(__file__).with_name("released") / name).read_text(encoding="utf-8")


def mine(name):
    return f"// Mine, façade <b>\n{released(name)}"


def stored(user, key):
    return user.page.evaluate("key => localStorage.getItem(`kernelscope draft ${key}`)", key)


@pytest.fixture
def reload(harness):
    return lambda user: (user.page.reload(), harness.settle(user.page))


@pytest.fixture
def with_draft(visit, address, reload):
    def open_page(path, key, files, **fields):
        user, draft = visit(address + path), {"version": 1, "files": files, "defines": "", **fields}
        keep = "([key, text]) => localStorage.setItem(`kernelscope draft ${key}`, text)"
        user.page.evaluate(keep, [key, json.dumps(draft)])
        reload(user)
        assert json.loads(stored(user, key)) == draft
        return user

    return open_page


def test_the_release_s_digests_are_those_of_its_texts():
    for key, name, file in [
        (GEMM_KEY, "gemm_midgard.cl", "gemm_midgard.cl"),
        (GEMM_KEY, "matrix.h", "matrix.h"),
        ("workbench reduction", "kernel.cl", "reduction.cl"),
        ("exercise mask", "eight.h", "mask_eight.h"),
    ]:
        assert released_digests(key)[name] == digests({name: released(file)})[name]


def test_a_lesson_s_kernel_opens_whole_says_what_changed_and_can_be_put_aside(with_draft, reload):
    text = mine("gemm_midgard.cl")
    user = with_draft(GEMM, GEMM_KEY, {"gemm_midgard.cl": text})
    assert user.source == text
    assert "gemm_midgard.cl and number.h have been rewritten" in user.text(".notice")
    assert "matrix.h and portable.h are no longer part of it" in user.text(".notice")
    assert "The arguments differ: today's are (M, N, K," in user.text(".notice")
    sent = len(user.sent)
    user.press(RUN)
    assert (user.text(".status"), len(user.sent)) == ("Not run: the arguments differ.", sent)

    user.press(AFRESH)
    reload(user)
    assert (user.source, user.player.locator(".notice").is_visible()) == (TODAY, False)
    user.write(TODAY + "// new")
    user.run()
    assert "Matches NumPy" in user.verdict
    user.press("Show old_gemm_midgard.cl")
    user.editor.press("x")
    with user.page.expect_download() as download:
        user.press("Save this file")
    assert download.value.path().read_text(encoding="utf-8") == user.source == text


@pytest.mark.exhaustive
def test_going_on_with_an_old_kernel_gets_the_compiler_s_reasons(with_draft):
    user = with_draft(GEMM, GEMM_KEY, {"gemm_midgard.cl": mine("gemm_midgard.cl")})
    user.press("Go on with mine")
    user.run()
    assert "unknown type name 'Matrix'" in user.text(".remarks")
    assert user.source == mine("gemm_midgard.cl")


@pytest.mark.exhaustive
def test_a_header_that_is_gone_keeps_its_tab_and_is_said_to_be_unused(with_draft):
    user = with_draft(GEMM, GEMM_KEY, {"matrix.h": mine("matrix.h")})
    assert user.source == mine("matrix.h")
    user.run()
    assert "Today's kernel does not read your matrix.h." in user.text(".notice")
    assert user.source == mine("matrix.h")


@pytest.mark.exhaustive
def test_an_example_runs_as_it_is_and_its_defines_are_put_aside_too(with_draft):
    files = {"kernel.cl": mine("reduction.cl"), "own.h": "// mine"}
    user = with_draft("/workbench?lesson=reduction", "workbench reduction", files, defines="-D N=4")
    assert "kernel.cl has been rewritten. Yours runs as it is" in user.text(".notice")
    user.run()
    assert "kernel.cl line 17: work-item 1 writes part[1]" in user.text(".remarks")
    user.press(AFRESH)
    assert user.ask("p.source.draft") == {"files": {}, "defines": ""}
    for name, text in {**files, "defines.txt": "-D N=4"}.items():
        user.press(f"Show old_{name}")
        assert user.source == text


@pytest.mark.exhaustive
def test_a_draft_from_before_the_example_s_reference_is_not_held_against_it(with_draft, reload):
    text = (KERNELS / "workbench" / "transpose.cl").read_text(encoding="utf-8")
    files = {"kernel.cl": text.replace("= turned;", "= 2 * turned;")}
    user = with_draft("/workbench", "workbench transpose", files)
    for _ in range(2):
        user.run()
        assert user.verdict.startswith("✓ No findings")
        user.editor.press("Enter")
        reload(user)


@pytest.mark.exhaustive
def test_an_answer_in_a_header_that_is_gone_is_kept_but_solves_nothing(with_draft):
    answer = released("mask_eight.h").replace("mask = 0;", "mask = -c;")
    user = with_draft("/exercises?exercise=mask", "exercise mask", {"eight.h": answer})
    user.run()
    assert "Fails" in user.verdict
    assert "Today's kernel does not read your eight.h." in user.text(".notice")
    user.press(AFRESH)
    assert "TO DO" in user.source
    user.press("Show old_eight.h")
    assert user.source == answer


@pytest.mark.exhaustive
def test_a_draft_records_what_it_began_from_so_any_later_change_is_told(with_draft, reload):
    retyped = TODAY.replace("int M,", "float M,")  # of one size, so it would be launched
    user = with_draft(GEMM, GEMM_KEY, {})
    user.write(retyped)
    reload(user)
    assert (user.source, user.player.locator(".notice").is_visible()) == (retyped, False)
    assert (
        json.loads(stored(user, GEMM_KEY))["base"].items()
        >= digests({"gemm_midgard.cl": TODAY}).items()
    )

    older = digests({"gemm_midgard.cl": retyped})
    user = with_draft(GEMM, GEMM_KEY, {"gemm_midgard.cl": retyped}, base=older)
    user.editor.press("Space")
    reload(user)
    assert "The arguments' types differ: today it takes int M." in user.text(".notice")
    user.press(RUN)
    assert user.text(".status") == "Not run: the arguments differ."


@pytest.mark.exhaustive
def test_a_draft_of_a_later_version_is_not_overwritten(with_draft):
    user = with_draft("/workbench?lesson=own", "workbench own", {"kernel.cl": "later"}, version=2)
    before = stored(user, "workbench own")
    user.write("// now")
    assert "cannot keep your text" in user.text(".status")
    assert stored(user, "workbench own") == before
