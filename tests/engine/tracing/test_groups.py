"""Which work-groups are recorded."""

import numpy as np
import pytest

from kernelscope import InputError
from kernelscope_engine.tracing.record.groups import groups_by_launch


@pytest.mark.parametrize(
    ("groups", "recorded"),
    [
        (None, [[0, 1], [0, 1, 2, 3]]),
        (3, [[], [3]]),
        ([2, 1, 2], [[1], [1, 2]]),
        (range(1, 3), [[1], [1, 2]]),
        (slice(-1, None), [[1], [3]]),
        (slice(None, 1, -1), [[], [2, 3]]),
        ({1: [3, 0]}, [None, [0, 3]]),
        ({0: None, np.int64(1): slice(1)}, [[0, 1], [0]]),
    ],
    ids=str,
)
def test_each_launch_records_the_chosen_groups_that_it_has(groups, recorded):
    chosen = groups_by_launch(groups, [2, 4])
    assert [None if each is None else each.tolist() for each in chosen] == recorded


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (4, "groups must be from 0 to 3"),
        ([], "groups is empty"),
        (slice(4, None), "groups is empty"),
        ({}, "groups is empty; choose launches from 0 to 1"),
        ({2: 0}, "A launch in groups must be from 0 to 1"),
        ({"copy4": 0}, "A launch in groups must be a whole number"),
        ({0: 2}, "groups must be from 0 to 1"),
        ({0: {1: 0}}, "groups is a dict where one launch is meant"),
    ],
    ids=str,
)
def test_groups_that_no_launch_has_are_refused(groups, message):
    with pytest.raises(InputError, match=message):
        groups_by_launch(groups, [2, 4])
