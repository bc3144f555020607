"""Built-ins and qualifiers: OpenCL C, CUDA, and what they are. All is Markdown."""

SPELLINGS = {
    "In code: who am I?": (
        (
            "`get_global_id(0)`",
            "`blockIdx.x * blockDim.x + threadIdx.x`",
            "This work-item's number in the launch. Dimensions 1 and 2 are y and z",
        ),
        ("`get_local_id(0)`", "`threadIdx.x`", "Its number in its work-group"),
        ("`get_group_id(0)`", "`blockIdx.x`", "Its work-group's number"),
        ("`get_local_size(0)`", "`blockDim.x`", "Work-items in a work-group"),
        ("`get_num_groups(0)`", "`gridDim.x`", "Work-groups in the launch"),
        ("`get_global_size(0)`", "`gridDim.x * blockDim.x`", "Work-items in the launch"),
        ("`get_sub_group_local_id()`", "`threadIdx.x % warpSize`", "Its lane, in a 1D work-group"),
    ),
    "In code: where things live": (
        ("`__kernel void f()`", "`__global__ void f()`", "A kernel"),
        ("`float g()`", "`__device__ float g()`", "A function that a kernel calls"),
        ("`__global float *p`", "`float *p`", "A pointer to global memory"),
        ("`__local float t[16]`", "`__shared__ float t[16]`", "An array in local memory"),
        ("`__local float *t`", "`extern __shared__ float t[]`", "The same, sized at the launch"),
        ("`__constant`", "`__constant__`", "Memory that kernels only read"),
        ("`__private float x`", "`float x`", "A work-item's own variable; the word is optional"),
    ),
    "In code: working together": (
        ("`barrier(CLK_LOCAL_MEM_FENCE)`", "`__syncthreads()`", "Waits for the whole work-group"),
        ("`atomic_add(p, 1)`", "`atomicAdd(p, 1)`", "Adds with no race; gives the old value"),
        ("`async_work_group_copy`", "`cooperative_groups::memcpy_async`", "Starts an async copy"),
        ("`wait_group_events`", "`cooperative_groups::wait`", "Waits for it"),
        ("`intel_sub_group_block_read8`", "`cub::WarpLoad`, striped", "A block access"),
    ),
    "In code: vectors and numbers": (
        ("`float4`, `float8`, `float16`", "`float4`", "Vectors; CUDA's have up to four lanes"),
        ("`v.s0` or `v.x`", "`v.x`", "The first lane"),
        ("`vload4(i, p)`", "`((float4 *)p)[i]`", "Loads four; CUDA needs `p` aligned to 16 bytes"),
        ("`vstore4(v, i, p)`", "`((float4 *)p)[i] = v`", "Stores four"),
        ("`select(a, b, c)`", "`c ? b : a`, for each lane", "Chooses with a mask"),
        ("`fma(a, b, c)`", "`fmaf(a, b, c)`", "a·b + c, rounded once"),
        ("`half`", "`__half`", "A 16-bit float; OpenCL's `float16` is sixteen floats"),
        ("`vload_half(i, p)`", "`__half2float(p[i])`", "Loads a half as a float"),
        ("`as_uint(x)`", "`__float_as_uint(x)`", "The same bits, as another type"),
    ),
}
