"""Translates CUDA C++ into the OpenCL C 1.2 that the recorder and the devices read."""
