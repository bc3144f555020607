"""Reruns a kernel at the sizes where kernels break: 1, primes, and one off its tile."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count as counting
from itertools import islice, permutations
from math import prod

from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from kernelscope_engine.base.words import count, listing
from kernelscope_engine.device.info import Device
from kernelscope_engine.device.launch import Size, blocks
from kernelscope_engine.tracing.trace import Trace
from tools.workbench.arguments import Filling
from tools.workbench.running import Plan, plan_of, run_plan
from tools.workbench.setup import Setup
from tools.workbench.varying import free_sizes, sizes_text, varied

SECONDS = 20.0  # no new size is begun after this
_PRIMES = (2, 3, 7, 13)
_LARGEST_TILE, _MOST_TILES, _MOST_ORDERS = 1024, 3, 6


@dataclass(frozen=True)
class Failure:
    sizes: Mapping[str, int]
    setup: Setup  # which runs it again
    reason: str
    trace: Trace | None  # None if it did not finish


@dataclass(frozen=True)
class Search:
    passed: list[Mapping[str, int]]
    skipped: list[tuple[Mapping[str, int], str]]  # the form or the reference does not allow them
    untried: int  # for lack of time
    failure: Failure | None
    has_reference: bool

    @property
    def headline(self) -> str:
        if self.failure:
            return f"Fails at {sizes_text(self.failure.sizes)}"
        good = "Right" if self.has_reference else "No findings"
        return f"{good} at {count(len(self.passed), 'awkward size')}"

    @property
    def details(self) -> list[str]:
        lines = []
        if self.failure:
            others = f"; {count(len(self.passed), 'other size')} passed" * bool(self.passed)
            lines += [self.failure.reason, f"It is the smallest size tried that fails{others}."]
        elif not self.has_reference:
            lines.append("There is no reference, so the values were not checked.")
        if self.untried and not self.failure:
            lines.append(f"Time ran out before {count(self.untried, 'larger size')}.")
        if self.skipped:
            sizes, why = self.skipped[0]
            amount = count(len(self.skipped), "size")
            lines.append(f"{amount} could not be tried, such as {sizes_text(sizes)}: {why}")
        return lines


def try_awkward_sizes(
    setup: Setup,
    device: Device,
    progress: Callable[[int, int, str], object] = lambda done, total, sizes: None,
    seconds: float = SECONDS,
) -> Search:
    """From the smallest up, until one has a finding or a wrong value. That one is then shrunk."""
    plan, end = plan_of(setup, device), time.monotonic() + seconds
    if not (usual := free_sizes(plan)):
        raise InputError(
            "No size has a name, so there is none to vary. Name some, as in N=64, and use them in "
            "the shapes, the launch and the arguments."
        )
    values = _awkward_values(_tiles(plan))
    waiting, tried = set(_trials(list(usual.values()), values)), set[Size]()
    passed: list[Mapping[str, int]] = []
    skipped: list[tuple[Mapping[str, int], str]] = []
    failure = None
    while waiting and not ((passed or failure) and time.monotonic() > end):
        trial = min(waiting, key=lambda each: (prod(each), each))
        sizes = dict(zip(usual, trial, strict=True))
        progress(len(tried), len(tried) + len(waiting), sizes_text(sizes))
        waiting.remove(trial)
        tried.add(trial)
        try:
            changed = varied(plan, sizes)
            trace = run_plan(changed)
        except (InputError, BuildError) as error:
            skipped.append((sizes, str(error)))
        except DeviceError as error:
            failure = Failure(sizes, changed.setup, str(error), None)
        else:
            if trace.findings:
                failure = Failure(sizes, changed.setup, _reason(plan, changed.setup, trace), trace)
            else:
                passed.append(sizes)
        if failure and failure.sizes == sizes:
            waiting = set(_with_one_less(trial, values)) - tried
    if not passed and not failure:
        raise InputError(
            f"No awkward size could be tried. At {sizes_text(skipped[0][0])}: {skipped[0][1]}"
        )
    return Search(passed, skipped, len(waiting), failure, bool(setup.reference.strip()))


def _tiles(plan: Plan) -> list[int]:
    """The group's sides, and the constants that the launch is worked out from."""
    scope, setup = plan.scope, plan.setup
    constants = scope.names_in(setup.global_size) - free_sizes(plan).keys()
    total, local = plan.launch()
    # What one group covers, where a work-item takes several elements.
    groups = [blocks(n, side) for n, side in zip(total, local or total, strict=False)]
    covered = [size // n for size in free_sizes(plan).values() for n in groups if size % n == 0]
    sides = [*(local or (64,)), *(scope[name] for name in sorted(constants)), *covered]
    return [*dict.fromkeys(int(n) for n in sides if 1 < n <= _LARGEST_TILE)][:_MOST_TILES] or [16]


def _awkward_values(tiles: list[int]) -> list[int]:
    awkward = {1, *_PRIMES}
    for tile in tiles:
        prime = next(n for n in counting(2 * tile + 1) if all(n % d for d in range(2, n)))
        awkward |= {tile - 1, tile + 1, prime}
    return sorted(awkward)


def _with_one_less(trial: Size, values: list[int]) -> Iterator[Size]:
    for axis, size in enumerate(trial):
        yield from ((*trial[:axis], less, *trial[axis + 1 :]) for less in values if less < size)


def _trials(usual: list[int], values: list[int]) -> Iterator[Size]:
    axes = len(usual)
    yield (1,) * axes
    # One at a time shows which size is at fault, and all at once shows axes that are mixed up.
    for axis in range(axes):
        yield from ((*usual[:axis], value, *usual[axis + 1 :]) for value in values)
    for first in range(len(values) - axes + 1):
        yield from islice(permutations(values[first : first + axes]), _MOST_ORDERS)


def _reason(plan: Plan, changed: Setup, trace: Trace) -> str:
    """With what the form, and not the kernel, may be to blame for."""
    first = trace.findings[0]
    given, text = plan.setup.arguments.get(first.buffer), first.message
    if changed.global_size != plan.setup.global_size:
        text += f" The launch was rounded up to {changed.global_size}, for whole groups."
    fixed = []
    if isinstance(given, Filling) and not plan.scope.names_in(given.text):
        fixed.append(f"the shape of {first.buffer}")
    if not plan.scope.names_in(plan.setup.global_size):
        fixed.append("the launch")
    return text + (f" No named size changes {listing(fixed)}." if fixed else "")
