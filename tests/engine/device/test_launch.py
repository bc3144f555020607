"""Work sizes, and a program as one text."""

from dataclasses import replace

import pytest

from kernelscope import InputError
from kernelscope_engine.device.launch import (
    Program,
    cover,
    with_original_lines,
)


def test_work_sizes_are_rounded_up_to_whole_groups(best_device):
    roomy = replace(best_device, max_group_size=64, max_group_shape=(64, 64, 64))
    assert cover(roomy, (9, 4), None, (8, 4)) == ((16, 4), (8, 4))
    assert cover(roomy, (9, 4), 5, (8, 4)) == ((10, 4), (5, 1))
    assert cover(replace(roomy, max_group_size=1), (9, 4), None, (8, 4)) == ((9, 4), (1, 1))
    with pytest.raises(InputError, match="too many dimensions"):
        cover(roomy, (9, 4), (1, 1, 1), (8, 4))


def test_lines_of_the_whole_text_are_traced_back_to_their_files():
    text = Program('a\n#include "h.h"\nb', headers={"h.h": "c\nd"}).single_text()
    log = " ".join(f"<kernel>:{text.splitlines().index(line) + 1}:7" for line in "adb")
    assert with_original_lines(log, text) == "kernel.cl:1:7 h.h:2:7 kernel.cl:3:7"
