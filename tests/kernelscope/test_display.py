"""What a notebook shows. Its frames hold the same page that `--html` saves."""

import html
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from kernelscope import display, ops
from kernelscope_engine.base.paths import ROOT
from tests.engine.scene.test_plain_picture import transposed

NOTEBOOK = ROOT / "examples" / "recording.ipynb"
WORDS, ESCAPED = '"><i>x</i>', "&#34;&gt;&lt;i&gt;x&lt;/i&gt;"


def test_names_stay_text_in_a_frame_and_in_the_page_inside_it(best_device):
    run = ops.gemm(np.ones((5, 3)), np.ones((3, 6)), trace=True, device=best_device)
    odd = replace(best_device, name=WORDS)
    traces = [replace(each, kernel=WORDS, device=odd) for each in run.traces]
    shown = display.run_as_html(SimpleNamespace(ok=True, traces=traces))
    assert shown.count(f"<summary>{ESCAPED}</summary>") == 3
    assert "<i>" not in shown
    assert "<script>" not in shown
    page = html.unescape(re.search(r'srcdoc="([^"]*)"', shown)[1])
    assert f"<title>{ESCAPED}</title>" in page
    assert re.search(f"<h1>{ESCAPED}</h1>.*recorded on .*{ESCAPED}", page)
    assert "<i>" not in page
    assert page.count("</script>") == 1


def test_a_trace_and_a_recorded_run_display_as_players(best_device):
    a, b = np.ones((5, 3)), np.ones((3, 6))
    assert transposed(best_device, 2, 3)._repr_html_().count("<iframe") == 1
    shown = ops.gemm(a, b, trace=True, device=best_device)._repr_html_()
    assert (shown.count("<iframe"), shown.count("<details open>")) == (3, 1)
    assert "Matches NumPy" in html.unescape(shown)
    assert ops.gemm(a, b, device=best_device)._repr_html_() is None


@pytest.mark.exhaustive
def test_the_example_notebook_runs_and_shows_players(best_device, missing, monkeypatch):
    try:
        import nbformat
        from nbclient import NotebookClient
    except ImportError:
        missing("running a notebook needs nbclient")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(NOTEBOOK, 4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("<iframe" in each.get("data", {}).get("text/html", "") for each in outputs) == 3
    printed = "".join(each.get("text", "") for each in outputs)
    assert "with no barrier between them" in printed
    assert "Findings: 0; equal to NumPy: True" in printed
