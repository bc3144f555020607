"""Parts of CUDA that prelude.cuh leaves out. Clang would call each a mistake, which it is not."""

PLAIN = "write it in plain CUDA C"
# A pattern, with what to call its match and what to do about it.
UNSUPPORTED = {
    r"_*asm_*\b": ("inline PTX", PLAIN),
    r"(nvcuda|wmma|cute|cutlass)\b": ("tensor cores", PLAIN),
    r"<<<": ("a launch from a kernel", "launch each kernel by itself"),
    r"(__)?nv_(bfloat|fp8)\w+": ("{0}", "use half or float"),
    r"(tex|surf)([123]D|Cubemap)\w*|cuda(Texture|Surface)Object_t": ("textures", "use a pointer"),
    r"(cub|thrust|cuda|at|torch|c10)::\w+|curand(State|_)\w*": ("the library's {0}", PLAIN),
    r"(malloc|free|clock|clock64|memcpy_async|__trap)(?= ?\()": ("{0}()", PLAIN),
    r"__(shfl(_up|_down|_xor)?|ballot|any|all)(?= ?\()": ("{0}()", "use {0}_sync"),
    r"__(match|reduce)_\w+_sync|__pipeline_\w+": ("{0}()", PLAIN),
    r"__[fd](add|sub|mul|div|rcp|sqrt|maf?)_r[zud]\b": ("{0}()", "use its _rn form"),
    r"(erfc?inv|erfcx|normcdfinv|[jy][01n]|cyl_bessel_i[01])f?(?= ?\()": ("{0}()", PLAIN),
    r"__v(abs|add|avg|cmp|max|min|neg|sad|set|sub)\w*[24]\b": ("{0}()", PLAIN),
    r"(labeled|binary)_partition|this_cluster|block_tile_memory": ("the group's {0}", PLAIN),
    r"std::(array|pair|tuple|complex|vector|cout)\b": ("the library's {0}", PLAIN),
    r"cu(Float|Double|fft)?Complex": ("the library's {0}", PLAIN),
    r"for ?\([^;()]*[^:]: ?\{": ("a range-for over a list", "put the list in an array"),
}
