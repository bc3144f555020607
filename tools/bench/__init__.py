"""`kernelscope bench`: the tuned kernels, checked and then timed beside NumPy."""
