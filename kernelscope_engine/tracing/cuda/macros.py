"""The macros that nvcc and the usual headers define."""

import math

from kernelscope_engine.tracing.parse.preprocess import COMMON_MACROS

_MATHS = {
    "E": math.e,
    "LOG2E": math.log2(math.e),
    "LOG10E": math.log10(math.e),
    "LN2": math.log(2),
    "LN10": math.log(10),
    "PI": math.pi,
    "PI_2": math.pi / 2,
    "PI_4": math.pi / 4,
    "1_PI": 1 / math.pi,
    "2_PI": 2 / math.pi,
    "2_SQRTPI": 2 / math.sqrt(math.pi),
    "SQRT2": math.sqrt(2),
    "SQRT1_2": math.sqrt(0.5),
}

MACROS = {
    **COMMON_MACROS,
    "__cplusplus": "201703L",
    "__CUDACC__": "1",
    "__NVCC__": "1",
    "__CUDA_ARCH__": "750",  # newer ones lead a file to paths that are refused, such as cp.async
    "__CUDACC_VER_MAJOR__": "12",
    "CUDART_VERSION": "12000",
    "__has_include(header)": "0",
    "__builtin_expect(value, likely)": "(value)",
    "__builtin_assume(fact)": "((void)0)",
    "__builtin_unreachable()": "((void)0)",
    "assert(...)": "ks__assert(__VA_ARGS__)",
    "NULL": "__null",
    "LLONG_MAX": "0x7fffffffffffffffLL",
    "LLONG_MIN": "(-LLONG_MAX - 1)",
    "ULLONG_MAX": "0xffffffffffffffffULL",
    "SIZE_MAX": "ULONG_MAX",
    **{
        name: value
        for bits, own in {8: "CHAR", 16: "SHRT", 32: "INT", 64: "LONG"}.items()
        for name, value in [
            (f"INT{bits}_MAX", f"{own}_MAX"),
            (f"INT{bits}_MIN", f"{own}_MIN"),
            (f"UINT{bits}_MAX", f"U{own}_MAX"),
        ]
    },
    **{f"{t}_{end}": f"__{t}_{end}__" for t in ("FLT", "DBL") for end in ("MAX", "MIN", "EPSILON")},
    **dict.fromkeys(("INFINITY", "HUGE_VALF", "CUDART_INF_F"), "__builtin_inff()"),
    **dict.fromkeys(("HUGE_VAL", "CUDART_INF"), "__builtin_inf()"),
    **dict.fromkeys(("NAN", "CUDART_NAN_F"), '__builtin_nanf("")'),
    **{f"M_{name}": repr(value) for name, value in _MATHS.items()},
    "CUDART_PI": "M_PI",
    "CUDART_PI_F": f"{math.pi}f",
}
