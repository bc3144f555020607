"""Any kernel, recorded and examined: the workbench page and `kernelscope trace`."""
