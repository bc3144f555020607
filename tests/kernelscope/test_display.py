"""What a notebook shows. Its frames hold the same page that `--html` saves."""

import html
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from kernelscope import display, ops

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
