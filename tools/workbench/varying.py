"""A setup at other sizes, or with another tile or work-group."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kernelscope_engine.base.errors import InputError
from kernelscope_engine.device.launch import Size, blocks
from tools.workbench.arguments import Filling
from tools.workbench.running import Plan
from tools.workbench.setup import Setup
from tools.workbench.sizes import constants_of, read_named_sizes, with_constant

GROUP = "group size"  # no define can be called so


def sizes_text(sizes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={size}" for name, size in sizes.items())


def varied(plan: Plan, values: Mapping[str, object]) -> Plan:
    """Each name is a size, a scalar argument, a define or `GROUP`.

    The launch is rounded up to whole work-groups, as a host would do.
    """
    for name, value in values.items():
        plan = plan.of(_with_value(plan, name, str(value)))
    total, local = plan.launch()
    if not local or len(local) != len(total) or not any(map(int.__mod__, total, local)):
        return plan
    rounded = (blocks(n, side) * side for n, side in zip(total, local, strict=True))
    return plan.of(replace(plan.setup, global_size="x".join(map(str, rounded))))


def _with_value(plan: Plan, name: str, value: str) -> Setup:
    setup, named = plan.setup, read_named_sizes(plan.setup.sizes)
    if name == GROUP:  # the number of work-items stays
        total = "x".join(map(str, plan.launch()[0]))
        return replace(setup, global_size=total, local_size=value, is_grid=False)
    if name in named:
        setup = replace(setup, sizes=sizes_text(named | {name: value}))
    if any(slot.name == name and slot.kind == "value" for slot in plan.slots):
        return replace(setup, arguments={**setup.arguments, name: name if name in named else value})
    if name in plan.program.defines:
        setup = replace(setup, defines=f"{setup.defines} {shlex.quote(f'-D{name}={value}')}")
    elif name not in {**named, **constants_of(plan.program)}:
        raise InputError(f"It has no size, number or define called {name}; choose another.")
    files = {file: with_constant(text, name, value) for file, text in setup.files.items()}
    return replace(setup, files=files)


def free_sizes(plan: Plan) -> dict[str, int]:
    """The plain numbers that shapes or the launch come from. The group's own are left alone."""
    setup, scope = plan.setup, plan.scope
    shapes = [each.text for each in setup.arguments.values() if isinstance(each, Filling)]
    used = set().union(*map(scope.names_in, [setup.global_size, *shapes]))
    given = [*read_named_sizes(setup.sizes), *(s.name for s in plan.slots if s.name in used)]
    defined = sorted(set().union(*map(scope.names_in, shapes)))
    tiles = scope.names_in(setup.local_size)

    def plain(names: Iterable[str]) -> dict[str, int]:
        return {
            n: size for n in names if isinstance(size := scope[n], int) and scope.needs(n) == {n}
        }

    # A define costs a build for each value, and is more often a tile than a size.
    return (
        plain(name for name in given if name not in tiles)
        or plain(name for name in defined if name not in tiles)
        or plain(given)
    )


def tunable(plan: Plan) -> list[str]:
    """The names that a sweep can vary, those of the work-group first."""
    scope, numbers = plan.scope, plan.scope.numbers()
    names = [*constants_of(plan.program), *read_named_sizes(plan.setup.sizes)]
    plain = [n for n in dict.fromkeys(names) if n in numbers and scope.needs(n) == {n}]
    of_the_group, free = scope.names_in(plan.setup.local_size), free_sizes(plan)
    knobs = sorted((n for n in plain if n not in free), key=lambda name: name not in of_the_group)
    return [*knobs, GROUP]


def usual_values(plan: Plan, name: str, local_size: Size) -> str:
    """Around the one in use."""
    if name == GROUP:
        return (
            "16, 32, 64, 128, 256"
            if len(local_size) == 1
            else ", ".join(
                "x".join(map(str, (side, side, 1)[: len(local_size)])) for side in (4, 8, 16, 32)
            )
        )
    now = plan.scope[name]
    near = (0, 1, 2) if now in (0, 1) else (now / 2, now, 2 * now, 4 * now)
    return ", ".join(dict.fromkeys(str(type(now)(each)) for each in near))
