"""Finding devices and running work on them. OpenCL is loaded only in worker processes."""
