"""A kernel's form as flat text, by the names that it has in the page's address."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tools.workbench.arguments import TYPED, Filling, Given
from tools.workbench.setup import Setup

Values = dict[str, str]

LAUNCHES = ("global", "local"), ("grid", "block")
MOST_SEED = 2**32
_OF_A_PARAMETER = re.compile(r"(?:arg|fill|type|numbers)_(.+)")
RELEASE = "release"  # marks values that lie over the usual ones of that release
_SINCE_THE_FIRST_RELEASE = (*LAUNCHES[1], "sizes", "tolerance")
_OTHERS = (*LAUNCHES[0], "seed", RELEASE, *_SINCE_THE_FIRST_RELEASE)


def is_of_a_form(key: str) -> bool:
    return key in _OTHERS or bool(_OF_A_PARAMETER.fullmatch(key))


def marked_if_released(values: Values) -> Values:
    """Of a link that names no kernel."""
    is_later = any(key in values for key in _SINCE_THE_FIRST_RELEASE)
    return values if is_later or not values else {**values, RELEASE: "0.1.0"}


def parameters_in(values: Mapping[str, str]) -> set[str]:
    return {found[1] for found in map(_OF_A_PARAMETER.fullmatch, values) if found}


def values_of(setup: Setup) -> Values:
    launch = setup.global_size, setup.local_size
    values = dict(zip(LAUNCHES[setup.is_grid], launch, strict=True)) if any(launch) else {}
    others = {"sizes": setup.sizes, "seed": str(setup.seed or ""), "tolerance": setup.tolerance}
    for name, given in setup.arguments.items():
        if isinstance(given, Filling):
            values[f"{'numbers' if given.fill == TYPED else 'arg'}_{name}"] = given.text
            others |= {f"fill_{name}": given.fill, f"type_{name}": given.type_name}
        else:
            values[f"arg_{name}"] = str(given)
    return values | {key: text for key, text in others.items() if text}


def with_values(setup: Setup, values: Mapping[str, str]) -> Setup:
    """In place of its own form."""

    def given(name: str) -> Given:
        fill = values.get(f"fill_{name}")
        text = values.get(f"{'numbers' if fill == TYPED else 'arg'}_{name}", "")
        return Filling(text, fill, values.get(f"type_{name}", "")) if fill else text

    names = [found[1] for found in map(_OF_A_PARAMETER.fullmatch, values) if found]
    is_grid, seed = "grid" in values, values.get("seed", "")
    global_size, local_size = (values.get(key, "") for key in LAUNCHES[is_grid])
    return replace(
        setup,
        global_size=global_size,
        local_size=local_size,
        is_grid=is_grid,
        arguments={name: given(name) for name in names},
        seed=min(int(seed), MOST_SEED) if re.fullmatch(r"[0-9]{1,10}", seed) else 0,
        sizes=values.get("sizes", ""),
        tolerance=values.get("tolerance", ""),
    )
