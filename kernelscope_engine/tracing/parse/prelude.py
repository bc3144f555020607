"""Declarations that libclang needs to parse OpenCL C. Its wheel has no headers."""

import re

from kernelscope_engine.device.warps import SHUFFLE
from kernelscope_engine.tracing.parse.preprocess import WATCH_CALL

# fmt: off
_SCALAR_BYTES = {
    "char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4,
    "long": 8, "ulong": 8, "half": 2, "float": 4, "double": 8,
}
# fmt: on
_WIDTHS = (2, 3, 4, 8, 16)
_TYPE_BYTES = _SCALAR_BYTES | {
    f"{name}{width}": size * (4 if width == 3 else width)
    for name, size in _SCALAR_BYTES.items()
    for width in _WIDTHS
}
_OVERLOADED = "__attribute__((overloadable))"
_MATHS = "E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2"

# The device's compiler supplies the values; only each constant's type matters here.
_CONSTANTS = {
    r"CLK_\w+|FP_ILOGB(0|NAN)|(FLT|DBL|HALF)_(\w*DIG|\w+_EXP|RADIX)": "1",
    rf"FLT_(MAX|MIN|EPSILON)|MAXFLOAT|HUGE_VALF|INFINITY|NAN|M_({_MATHS})_F": "1.0f",
    rf"DBL_(MAX|MIN|EPSILON)|HUGE_VAL|M_({_MATHS})": "1.0",
    rf"HALF_(MAX|MIN|EPSILON)|M_({_MATHS})_H": "1.0h",
    r"NULL": "0",
}

_ALWAYS = "\n".join(
    [
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
        *(f"typedef unsigned {name} u{name};" for name in ("char", "short", "int", "long")),
        "typedef ulong size_t, uintptr_t; typedef long ptrdiff_t, intptr_t;",
        "typedef uint cl_mem_fence_flags;",
        *(
            f"typedef {name} {name}{width} __attribute__((ext_vector_type({width})));"
            for name in _SCALAR_BYTES
            for width in _WIDTHS
        ),
        "int printf(__constant const char *, ...);",
        f"void {WATCH_CALL}(int);",
        "uint __ballot_sync(uint, int), __activemask(void); void __syncwarp(uint);",
        "int __any_sync(uint, int), __all_sync(uint, int);",
    ]
)


def prelude_for(text: str) -> str:
    names = sorted(set(re.findall(r"[A-Za-z_]\w*", text)))
    return "\n".join([_ALWAYS, *(line for name in names for line in _declare(name)), ""])


def _declare(name: str) -> list[str]:
    # Functions, not macros, so that every argument keeps its place in the text.
    if name.startswith("as_") and (size := _TYPE_BYTES.get(name[3:])):
        sources = [source for source, other in _TYPE_BYTES.items() if other == size]
        return [f"{name[3:]} {_OVERLOADED} {name}({source});" for source in sources]
    if block := re.fullmatch(r"intel_sub_group_block_(read|write)(_u[csil])?(\d*)", name):
        element = {"_uc": "uchar", "_us": "ushort", "_ul": "ulong"}.get(block[2], "uint")
        value = element + block[3]
        return [
            f"{value} {_OVERLOADED} {name}(const __{space} {element} *);"
            if block[1] == "read"
            else f"void {_OVERLOADED} {name}(__{space} {element} *, {value});"
            for space in ("global", "local")
        ]
    if re.fullmatch(r"intel_sub_group_shuffle(_xor|_up|_down)?", name):
        operands = 2 if name.endswith(("_up", "_down")) else 1
        return [f"{t} {_OVERLOADED} {name}({f'{t}, ' * operands}uint);" for t in _TYPE_BYTES]
    if re.fullmatch(r"get_(num_sub_groups|(max_)?sub_group_size|sub_group_(local_)?id)", name):
        return [f"uint {name}(void);"]
    if across := re.fullmatch(r"(intel_)?sub_group_(broadcast|(reduce|scan_..clusive)_\w+)", name):
        lane = ", uint" if across[2] == "broadcast" else ""
        return [f"{t} {_OVERLOADED} {name}({t}{lane});" for t in _TYPE_BYTES]
    if re.fullmatch(r"sub_group_(all|any|barrier)", name):
        return [f"int {name}(int);"]
    if re.fullmatch(SHUFFLE, name):
        types = "int", "uint", "long", "ulong", "float", "double"
        return [f"{t} {_OVERLOADED} {name}(uint, {t}, int, int);" for t in types]
    return [
        f"#define {name} {value}"
        for pattern, value in _CONSTANTS.items()
        if re.fullmatch(pattern, name)
    ]
