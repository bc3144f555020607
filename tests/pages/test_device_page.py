"""The device check's page."""

import json
import sys

import pytest

from tests.tools.test_check import NAN_AT_ONE_PIXEL, STORE, planted_kernels


@pytest.mark.exhaustive
def test_a_wrong_kernel_is_shown_and_its_link_reproduces_it(
    harness, serve, visit, best_device, tmp_path
):
    kernels = planted_kernels(tmp_path, "im2col/col2im.cl", STORE, NAN_AT_ONE_PIXEL)
    script = (
        "import pathlib, sys, cli, ops.sources; ops.sources.KERNELS = pathlib.Path(sys.argv[1]); "
        "cli.main(sys.argv[2:])"
    )
    command = [sys.executable, "-c", script, str(kernels), "--no-browser", "--port={port}"]
    address = serve({"PYTHONPATH": str(harness.ROOT)}, command)
    user = visit(f"{address}/device?case=col2im-f32+transpose-f32")
    page = user.page
    assert "1 passed, 1 failed" in page.get_by_test_id("stAlert").inner_text()
    page.locator(".cases").wait_for()
    assert page.locator(".cases .chip").all_inner_texts() == ["✗ f32", "✓ f32"]
    wrong = page.locator(".values").inner_text()
    assert "[0, 1, 1, 2]\tnan" in wrong
    page.get_by_text("kernelscope check --case col2im-f32 --device").wait_for()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download JSON").click()
    saved = json.loads(download.value.path().read_text())
    assert [case["status"] for case in saved["cases"]] == ["fail", "pass"]
    page.get_by_role("tab", name="Limits and extensions").click()
    assert min(best_device.extensions) in page.locator(".limits").inner_text()

    alone = visit(page.locator(".check-link").evaluate("link => link.href")).page
    assert "0 passed, 1 failed" in alone.get_by_test_id("stAlert").inner_text()
    assert alone.locator(".values").inner_text() == wrong
