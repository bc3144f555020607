import jinja2
import pytest

from kernelscope_engine.base.markup import render


@pytest.fixture
def module(tmp_path):
    macro = '{% macro note(text) %}<p title="{{ text|forceescape }}">{{ text }}</p>{% endmacro %}'
    (tmp_path / "notes.jinja").write_text(macro)
    return str(tmp_path / "notes.py")


def test_text_is_escaped_once_and_what_was_rendered_is_kept(module):
    inner = render(module, "note", '"<i>&')
    assert inner == '<p title="&#34;&lt;i&gt;&amp;">&#34;&lt;i&gt;&amp;</p>'
    assert render(module, "note", inner).endswith(f">{inner}</p>")


def test_a_forgotten_value_is_an_error(module):
    with pytest.raises(jinja2.UndefinedError, match="text"):
        render(module, "note")
