"""`kernelscope trace`: records a kernel from a file, and prints what is wrong with it."""

import argparse
import sys
from pathlib import Path

from kernelscope_engine.base.checks import whole_number
from kernelscope_engine.base.errors import BuildError, DeviceError, InputError
from kernelscope_engine.base.progress_bar import progress_bar
from kernelscope_engine.base.words import printable
from kernelscope_engine.tracing.cost.profiles import PROFILES, Profile
from kernelscope_engine.tracing.record.choosing import choose_device
from tools.workbench.arguments import FILLS
from tools.workbench.awkward import try_awkward_sizes
from tools.workbench.command_report import Report, as_json, as_text, error_as_json
from tools.workbench.command_setup import is_saved_kernel, setup_of, with_arguments
from tools.workbench.running import plan_of, run_plan
from tools.workbench.setup_file import as_file
from tools.workbench.timing import time_setups

_EXAMPLE = (
    "kernelscope trace add.cu --size n=100 --grid 'ceil(n/32)' --block 32 --arg a=n:random "
    "--arg out=n:output --reference 'out = a + 1'"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"example: {_EXAMPLE}"
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="OpenCL C, CUDA, or a saved kernel (.toml)")
    add("--kernel", help="which one, if the file has several; a template as 'reduce<float, 256>'")
    add("--language", choices=("opencl", "cuda"), help="default: CUDA if it has a __global__")
    launch = parser.add_mutually_exclusive_group().add_argument
    launch("--global", dest="global_size", metavar="SIZE", help="work-items, such as 64 or 8x8")
    launch("--grid", metavar="SIZE", help="blocks, as CUDA counts a launch")
    add("--local", "--block", dest="local_size", metavar="SIZE", help="default: chosen to fit")
    add("--shared", metavar="BYTES", help="for CUDA's extern __shared__ array")
    add("--size", dest="sizes", action="append", default=[], metavar="NAME=VALUE",
        help="a name for shapes, the launch and numbers to use, as in 'M x K'")  # fmt: skip
    add(
        "--arg", action="append", default=[], metavar="NAME=VALUE",
        help=f"a number; bytes for a __local pointer; for a buffer SHAPE[:FILL[:TYPE]], @FILE, "
        f"NULL, or another buffer's name. "
        f"The fills are {', '.join(FILLS)}",
    )  # fmt: skip
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]")
    add("-I", dest="folders", action="append", default=[], type=Path, metavar="DIR",
        help="a folder of headers, besides the file's own")  # fmt: skip
    add("--seed", type=int, help="for the random fill")
    add("--groups", type=int, metavar="N", help="record only the first N work-groups")
    add("--html", type=Path, metavar="FILE", help="write the player, as one file")
    add("--reference", action="append", default=[], metavar="NUMPY",
        help="what the outputs must hold, such as 'C = A @ B'; or @FILE")  # fmt: skip
    add("--tolerance", help="such as 1e-4, or 'rtol=1e-3 atol=0'; default: by type and magnitude")
    add("--awkward", action="store_true", help="also try 1, primes and one off the tile size")
    add("--time", nargs="?", const="", metavar="SIZES",
        help="also time it, unrecorded, at sizes such as 'M=512, N=512'")  # fmt: skip
    add("--json", action="store_true", help="print the report as JSON")
    add("--save", type=Path, metavar="FILE.npz", help="write every buffer's final values")
    add(
        "--save-kernel", type=Path, metavar="FILE.toml", help="write the source, form and reference"
    )
    add("--cost", action="store_true", help="print each line's cost")
    add("--profile", choices=PROFILES, help="the hardware that it is counted for; default: nvidia")
    add("--width", type=int, help="in place of a profile: work-items in a sub-group")
    add("--segment", type=int, help="in place of a profile: bytes in a memory segment")
    add("--banks", type=int, help="in place of a profile: banks of local memory")


def run(options: argparse.Namespace) -> int:
    try:
        report = _examined(options)
    except (InputError, DeviceError) as error:
        if options.json:
            print(error_as_json(error))
        log = f"\n{error.log.strip()}" if isinstance(error, BuildError) else ""
        error.args = (printable(f"{error}{log}"),)
        raise
    print(as_json(report) if options.json else printable(as_text(report)))
    return 0 if report.is_good else 1


def _examined(options: argparse.Namespace) -> Report:
    from kernelscope_engine.player.standalone import trace_page
    from tools.export.saving import check_file, save_file
    from tools.workbench.arrays import as_npz

    if options.save_kernel and not is_saved_kernel(options.save_kernel):
        raise InputError(f"{options.save_kernel} would be read as source; end its name in .toml.")
    given = [*options.reference, *(each.partition("=")[2] for each in options.arg)]
    spared = [Path(each[1:]) for each in given if each.startswith("@")]
    if options.save_kernel:  # which may replace the one that was read
        check_file(options.save_kernel, spared)
        spared.append(options.save_kernel)
    for path in filter(None, (options.html, options.save)):
        check_file(path, [options.file, *spared])
        spared.append(path)
    model, setup, groups = _model(options), setup_of(options), options.groups
    groups = None if groups is None else slice(whole_number("--groups", groups, 1, 2**28))
    device = choose_device(getattr(options, "device", None))
    plan = with_arguments(plan_of(setup, device), options)
    if options.save_kernel:
        save_file(options.save_kernel, as_file(plan.setup).encode())
    trace, search, timed = run_plan(plan, groups), None, None
    if options.html:
        save_file(options.html, trace_page(trace, model=model).encode())
    if options.save:
        save_file(options.save, as_npz(trace))
    if options.awkward:
        with progress_bar(sys.stderr) as draw:
            search = try_awkward_sizes(plan.setup, device, draw)
    if options.time is not None:
        ((timed,),) = time_setups([plan.setup], device, options.time)
        if timed.status == "untimed" and not trace.findings:
            raise InputError(timed.reason)
    return Report(trace, model if options.cost else None, search, timed)


def _model(options: argparse.Namespace) -> Profile:
    given = {"width": options.width, "segment_bytes": options.segment, "banks": options.banks}
    numbers = {field: number for field, number in given.items() if number is not None}
    if numbers and options.profile:
        raise InputError(
            "--profile sets the width, segment and banks itself; give one or the other."
        )
    return Profile(**numbers) if numbers else PROFILES[options.profile or "nvidia"]
