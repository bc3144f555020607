"""The GEMM family: the two layouts, the multiply kernels, and what is added afterwards."""
