"""Starting the app."""

import sys
from urllib.parse import urlsplit

import pytest

from tools.course.catalog import NAMES


def check_a_deep_link(harness, visit, address):
    user = visit(f"{address}/im2col?height=3&width=5&stride_x=2&dtype=f16")
    assert "Matches NumPy" in user.verdict
    assert user.ask("[panel('Matrix').rows, panel('Input').elementBytes]") == [9, 2]
    assert "Matches NumPy" in visit(f"{address}/conv3x3?stride=2").verdict
    user.page.get_by_role("link", name="Home").click()
    user.page.get_by_text("See what a GPU kernel really does").wait_for()
    # A server on every interface would answer at any loopback address.
    assert not harness.is_listening("127.0.0.2", urlsplit(address).port)


def test_a_deep_link_works_on_a_fresh_server(harness, serve, visit, best_device):
    check_a_deep_link(harness, visit, serve())


FIRST, *LATER = NAMES


@pytest.mark.parametrize("paths", [["", FIRST], pytest.param(LATER, marks=pytest.mark.exhaustive)])
def test_with_no_device_streamlit_run_starts_and_says_what_to_install(
    harness, serve, visit, paths, tmp_path
):
    command = [sys.executable, "-m", "streamlit", "run", str(harness.ROOT / "app.py")]
    command += ["--server.port={port}", "--server.headless=false"]
    opened = tmp_path / "opened"
    browser = f"""sh -c 'echo "$0" >> "$1"' %s {opened}"""
    address = serve({"KERNELSCOPE_DRIVERS": "", "BROWSER": browser}, command)
    assert not harness.is_listening("127.0.0.2", urlsplit(address).port)
    for path in paths:
        page = visit(f"{address}/{path}").page
        assert "no kernel has run" in page.get_by_test_id("stAlert").inner_text()
        assert "install" in page.get_by_test_id("stAlert").inner_text()
        assert page.locator(".player, .verdict").count() == 0
        if path:
            page.get_by_test_id("stImage").wait_for()
            page.get_by_text("The NumPy code").click()
            page.get_by_test_id("stCode").get_by_text("_reference").first.wait_for()
    assert opened.read_text().split() == [address]
