"""The race with CLBlast on an OpenCL device. docs/opencl-performance.md gives the method."""
