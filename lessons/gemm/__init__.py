"""The lesson on the multiply kernels."""
