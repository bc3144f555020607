"""Numbers in cells. tests/pages/test_renderers_agree.py holds the browser to the same vectors."""

import json
from pathlib import Path

import pytest

from kernelscope_engine.scene.cell_text import fitted_number, short_number

_, SHORT, FITTED = json.loads(Path(__file__).with_name("cell_text.json").read_bytes()).values()


@pytest.mark.parametrize(("value", "room", "text"), SHORT)
def test_a_number_loses_only_decimals_or_shows_an_exponent(value, room, text):
    assert short_number(float(value), room) == text


@pytest.mark.parametrize(("value", "width", "height", "text", "size"), FITTED)
def test_a_number_fits_its_cell(value, width, height, text, size):
    assert fitted_number(float(value), width, height) == (text, size)
