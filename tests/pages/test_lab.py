"""The workbench's results, references, links and CUDA, as a user meets them."""

import re

import numpy as np
import pytest

from kernelscope_engine.base.paths import ROOT
from tests.pages.test_verdicts import OWN, choose, shows_no_outcome
from tools.workbench.examples import EXAMPLES
from tools.workbench.setup import Setup
from tools.workbench.setup_file import as_link, from_file

TILED = EXAMPLES["matmul"].source
RUN, SAVE = "Run (Ctrl+Enter)", "Save the kernel, its form and its reference"
VECTOR_ADD = """\
#include <cuda_runtime.h>
__global__ void vecAdd(float *A, float *B, float *P, int n) {
  int i = blockDim.x * blockIdx.x + threadIdx.x;
  P[i] = A[i] + B[i];
}
int main() { vecAdd<<<1, 1>>>(0, 0, 0, 0); }"""


def write_reference(user, text):
    user.press("Show NumPy reference")
    user.write(text)


def upload(user, **files):
    user.player.locator("input[type=file]").set_input_files(
        [{"name": n, "mimeType": "text/plain", "buffer": data} for n, data in files.items()]
    )


def table(user):
    rows = user.page.locator(".final tbody tr").all_inner_texts()
    return np.array([row.replace("−", "-").split()[1:] for row in rows], float)


def link_of(user):
    user.press("Share as a link")
    user.player.locator(".share").wait_for()
    return user.player.get_by_label("The link", exact=True).input_value()


def test_pasted_cuda_gets_a_form_a_verdict_and_its_smallest_failure(visit, address):
    user = visit(address + OWN)
    user.write(VECTOR_ADD)
    assert "__global__" in user.editor.locator(".keyword").all_inner_texts()
    write_reference(user, "P = A - B")
    user.run()
    assert [user.field(key) for key in ("grid", "block", "arg_P")] == ["cdiv(n,32)", "32", "n"]
    assert "Differs from NumPy" in user.verdict
    user.page.goto(f"{address}{OWN}&fill_A=counting&fill_B=counting")
    user.run()
    user.press("To the end")
    user.page.get_by_role("button", name="Show that store").click()
    assert user.text(".caption") == "Thread 0 of block 0 stores 2 to P[0]."
    assert user.text(".sheet:not([hidden]) .lit").strip() == "P[i] = A[i] + B[i];"
    user.fill("tolerance", "atol=1000")
    assert "Matches NumPy" in user.verdict
    user.fill("tolerance", "")

    write_reference(user, "# mine\nP = A + Q")
    user.run()
    assert "the reference failed" in user.verdict
    assert "".join(user.editor.locator(".cm-lintRange").all_inner_texts()) == "P = A + Q"
    user.write("P = A + B")
    user.run()
    assert "Matches NumPy" in user.verdict
    assert np.array_equal(table(user).ravel(), 2 * np.arange(1, 65))
    assert "A+%2B" not in user.page.url

    user.page.get_by_role("button", name="Try awkward sizes").click()
    user.page.get_by_role("button", name="Set the form to n=1").click()
    user.sees("grid 1, block 32")
    assert (user.field("arg_n"), "Out of bounds" in user.text(".remarks")) == ("1", True)


def test_a_long_run_says_which_part_is_animated_and_gives_every_value(visit, address):
    user = visit(f"{address}/workbench?lesson=matmul&arg_M=32&arg_N=32&arg_K=32")
    user.write(TILED.replace("TILE 4", "TILE 16"))
    user.run()
    assert ("grid 2×2, block 16×16" in user.verdict, user.fits_the_screen()) == (True, True)
    with user.page.expect_download() as download:
        user.page.get_by_role("button", name="Download all").click()
    arrays = np.load(download.value.path())
    product = arrays["A"] @ arrays["B"]
    np.testing.assert_allclose([arrays["C"], table(user)], [product] * 2, atol=0.01)

    assert "This is part 2 of 8: block (0,0)" in user.text(".remarks")
    assert "Later parts store to C" in user.text(".remarks")
    choose(user, "The part to animate", "Part 8 of 8")
    user.press("To the end")
    np.testing.assert_allclose(user.values("C"), product.ravel(), atol=0.01)


def test_a_link_carries_everything_runs_nothing_and_spares_the_reader_s_draft(
    visit, address, tmp_path
):
    author, mark = visit(f"{address}/workbench?lesson=matmul&arg_M=3"), tmp_path / "ran"
    reference = f"open({str(mark)!r}, 'w').close()  # façade\nC = A @ B"
    write_reference(author, reference)
    link = link_of(author)
    assert (link.partition("#")[0].count("="), "without running" in author.text(".share")) == (
        1,
        True,
    )

    reader = visit(f"{address}/workbench?lesson=matmul")
    reader.write("// the reader's own")
    reader.page.goto(link)
    reader.sees("someone else's code")
    reader.reload()
    assert (reader.source, shows_no_outcome(reader), mark.exists()) == (TILED, True, False)
    reader.run()
    assert ("Matches NumPy" in reader.verdict, reader.field("arg_M")) == (True, "3")
    mark.unlink()

    reader.fill("arg_M", "2")
    mark.unlink()
    reader.reload()
    assert "M: 2" in reader.page.get_by_test_id("stSidebar").inner_text()
    reader.press("Show NumPy reference")
    assert (reader.source, shows_no_outcome(reader), mark.exists()) == (reference, True, False)
    choose(reader, "Start from", "CUDA: tiled multiply")
    reader.editor.get_by_text("the reader's own").wait_for()
    assert "#" not in reader.page.url


@pytest.mark.exhaustive
def test_a_link_that_is_too_long_or_cut_says_so_and_none_runs_where_editing_is_off(visit, address):
    user, noise = visit(address + OWN), np.random.default_rng(0).bytes(60_000).hex()
    user.ask("p.source.sheet.replace(argument)", f"// {noise}")
    assert (link_of(user), "save a file instead" in user.text(".share")) == ("", True)

    text = as_link(Setup({"k.cu": VECTOR_ADD}))
    assert "damaged or cut short" in visit(f"{address}/workbench?shared=1#{text[:-9]}").prose
    user.page.set_extra_http_headers({"X-Forwarded-For": "127.0.0.1"})  # as behind a proxy
    user.page.goto(f"{address}/workbench?shared=2#{text}")
    assert (shows_no_outcome(user), user.source) == (True, VECTOR_ADD)
    assert not user.player.get_by_role("button", name=RUN).is_visible()


@pytest.mark.exhaustive
def test_a_template_is_named_saved_and_opened_again(visit, address):
    user = visit(f"{address}/workbench?lesson=block_sum")
    assert "Matches NumPy" in user.verdict
    user.fill("template-arguments", "int, 16")
    user.fill("arg_part", "8")
    assert ("block_sum<int, 16>" in user.verdict, "part[2]" in user.text(".remarks")) == (
        True,
        True,
    )
    user.fill("arg_part", "64")
    user.player.get_by_label("Defines").fill("-D SPARE=1")
    with user.page.expect_download() as download:
        user.press(SAVE)
    saved = download.value.path().read_bytes()
    setup = from_file(saved)
    assert (setup.kernel, setup.arguments["part"]) == ("block_sum<int, 16>", "64")

    other = visit(address + OWN)
    upload(other, **{"bad.kernel.toml": b"version = 9"})
    other.player.locator(".share").get_by_text("it has version 9").wait_for()
    upload(other, **{download.value.suggested_filename: saved})
    other.editor.get_by_text("extern").wait_for()
    other.sees("Not run yet")
    assert (other.field("arg_part"), other.ask("p.source.defines.value")) == ("64", "-D SPARE=1")
    other.run()
    assert other.verdict.split("\n")[:2] == ["✓ Matches NumPy, with no findings", setup.kernel]


@pytest.mark.exhaustive
def test_the_manual_s_saved_kernel_keeps_its_form_until_it_can_be_read(visit, address):
    saved = re.search(r"(?s)```toml\n(.*?)```", (ROOT / "docs" / "trace.md").read_text("utf-8"))[1]
    user = visit(address + OWN)
    as_saved = saved.replace("x[i];", "x[i]").replace("\n", "\r\n").encode("utf-16")
    upload(user, **{"twice.kernel.toml": as_saved})
    user.editor.get_by_text("twice").wait_for()
    user.run()
    assert "Did not build" in user.verdict
    user.write(user.source.replace("x[i]", "x[i];"))
    user.run()
    assert ("Matches NumPy" in user.verdict, user.field("grid")) == (True, "ceil(N/32)")


@pytest.mark.exhaustive
def test_cuda_files_open_and_an_example_s_reference_does_not_judge_them(visit, address):
    user = visit(f"{address}/workbench?lesson=warp_sum")
    assert "Matches NumPy" in user.verdict
    source = b'#include "one.cuh"\n__global__ void k(int *out) { out[threadIdx.x] = one(); }'
    upload(user, **{"k.cu": source, "one.cuh": b"__device__ int one() { return 1; }"})
    user.player.get_by_role("button", name="Show one.cuh").wait_for()
    user.run()
    user.sees("No findings")
    assert re.fullmatch(r"(?s)✓ No findings\n.*another kernel's, and was not used", user.verdict)
    choose(user, "Language", "OpenCL C")
    user.sees("Did not build")
    user.player.get_by_role("button", name="Show kernel.cl").wait_for()
