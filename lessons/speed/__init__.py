"""The lesson on speed, and the measurements behind `kernelscope bench`."""
