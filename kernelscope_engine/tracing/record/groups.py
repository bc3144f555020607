"""Which work-groups a caller wants recorded."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kernelscope_engine.base.checks import Array, whole_number
from kernelscope_engine.base.errors import InputError
from kernelscope_engine.base.limits import MAX_WORK_ITEMS

Groups = int | Iterable[int] | slice | None


def checked_groups(groups: object) -> list[int] | range | slice | None:
    """The same choice as plain data, which can be read twice or sent to a worker."""
    if groups is None or isinstance(groups, range):
        return groups
    if isinstance(groups, slice):
        try:
            groups.indices(1)
        except (TypeError, ValueError):
            raise InputError(
                f"groups is {groups}; give a slice whole numbers and a step other than 0."
            ) from None
        return groups
    if isinstance(groups, Mapping):  # its keys would pass for group numbers
        raise InputError("groups is a dict where one launch is meant; give a list or a slice.")
    if isinstance(groups, np.ndarray):
        groups = groups.tolist()
    numbers = groups if isinstance(groups, Iterable) and not isinstance(groups, str) else [groups]
    return [whole_number("groups", number, 0, MAX_WORK_ITEMS) for number in numbers]


def groups_by_launch(
    groups: Groups | Mapping[int, Groups], totals: Sequence[int]
) -> list[Array | None]:
    """Each launch records those of the groups that it has. A dict chooses launch by launch."""
    if isinstance(groups, Mapping):
        if not groups:
            raise InputError(f"groups is empty; choose launches from 0 to {len(totals) - 1}.")
        for launch in groups:
            whole_number("A launch in groups", launch, 0, len(totals) - 1)
        return [chosen_groups(groups[i], n) if i in groups else None for i, n in enumerate(totals)]
    wanted = checked_groups(groups)
    in_largest = chosen_groups(wanted, max(totals))
    if isinstance(wanted, slice):
        return [np.sort(np.arange(total)[wanted]) for total in totals]
    return [in_largest[in_largest < total] for total in totals]


def chosen_groups(groups: Groups, total: int) -> Array:
    """Linear work-group numbers, ascending."""
    numbers = checked_groups(groups)
    if numbers is None:
        return np.arange(total)
    if isinstance(numbers, slice):
        numbers = range(total)[numbers]
    if not numbers:
        raise InputError(f"groups is empty; choose work-groups from 0 to {total - 1:,}.")
    # A range may be too long to list, so its ends speak for it.
    for number in (numbers[0], numbers[-1]) if isinstance(numbers, range) else numbers:
        whole_number("groups", number, 0, total - 1)
    return np.unique(numbers)
