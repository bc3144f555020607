"""A setup at other sizes, or with another tile or work-group."""

import shlex
from collections.abc import Mapping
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


def resized(setup: Setup, sizes: Mapping[str, object]) -> Setup:
    """Each name is a named size, or else a scalar argument."""
    named, texts = read_named_sizes(setup.sizes), {n: str(size) for n, size in sizes.items()}
    scalars = {n: t for n, t in texts.items() if n not in named and n in setup.arguments}
    named |= {name: text for name, text in texts.items() if name not in scalars}
    return replace(setup, sizes=sizes_text(named), arguments={**setup.arguments, **scalars})


def free_sizes(plan: Plan) -> dict[str, int]:
    """The plain numbers that shapes or the launch come from. The group's own are left alone."""
    setup, scope = plan.setup, plan.scope
    shapes = [each.text for each in setup.arguments.values() if isinstance(each, Filling)]
    used = set().union(*map(scope.names_in, [setup.global_size, *shapes]))
    named = read_named_sizes(setup.sizes)
    free = {
        name: size
        for name in [*named, *(slot.name for slot in plan.slots if slot.name in used)]
        if isinstance(size := scope[name], int) and scope.needs(name) == {name}
    }
    tiles = scope.names_in(setup.local_size)
    return {name: size for name, size in free.items() if name not in tiles} or free


def in_whole_groups(plan: Plan) -> Setup:
    """A host rounds the launch up."""
    total, local = plan.launch()
    if not local or len(local) != len(total) or not any(map(int.__mod__, total, local)):
        return plan.setup
    rounded = (blocks(n, side) * side for n, side in zip(total, local, strict=True))
    return replace(plan.setup, global_size="x".join(map(str, rounded)))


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


def varied(plan: Plan, name: str, value: str) -> Setup:
    """A new work-group size leaves the number of work-items as it was."""
    setup = plan.setup
    if name == GROUP:
        total = "x".join(map(str, plan.launch()[0]))
        return replace(setup, global_size=total, local_size=value, is_grid=False)
    if name in read_named_sizes(setup.sizes) or isinstance(setup.arguments.get(name), str):
        return resized(setup, {name: value})
    if not any(name in text for text in [*setup.files.values(), setup.kernel]):
        raise InputError(f"It has no define, constant or size called {name}; vary another.")
    files = {file: with_constant(text, name, value) for file, text in setup.files.items()}
    is_in_the_text = name in constants_of(replace(plan.program, defines={}))
    defines = setup.defines
    if name in plan.program.defines or not is_in_the_text:
        defines += " " + shlex.quote(f"-D{name}={value}")
    return replace(setup, files=files, defines=defines)
