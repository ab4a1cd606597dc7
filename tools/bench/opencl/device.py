"""The few OpenCL calls that the race needs."""

import ctypes
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from kernels import BenchError
from numpy.typing import NDArray

Array = NDArray[Any]
Launch = Callable[[], object]

ALL_DEVICES, CPU, READ_WRITE = 0xFFFFFFFF, 2, 1
DEVICE_TYPE, DEVICE_NAME, DRIVER_VERSION, DEVICE_EXTENSIONS = 0x1000, 0x102B, 0x102D, 0x1030


class OpenCLError(BenchError):
    """A call failed, as when a kernel needs more than the device has."""


class Device:
    """The first device whose name holds `wanted`, with a context and a queue."""

    def __init__(self, wanted: str) -> None:
        # CLBlast then finds the loader, wherever that came from.
        self.library = ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
        names = []
        for device in self.list_devices():
            self.id = device
            names.append(self.get_info(DEVICE_NAME))
            if wanted.lower() in names[-1].lower():
                break
        else:
            raise BenchError(f"no OpenCL device is called '{wanted}'; there are {names}")
        self.name, self.driver = names[-1], self.get_info(DRIVER_VERSION)
        self.has_f64 = "cl_khr_fp64" in self.get_info(DEVICE_EXTENSIONS)
        kind = c_uint64()
        self.call("clGetDeviceInfo", self.id, DEVICE_TYPE, c_size_t(8), byref(kind), None)
        self.is_cpu = bool(kind.value & CPU)
        self.context = self.create("clCreateContext", None, 1, byref(self.id), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.id, c_uint64())

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise OpenCLError(f"{name} failed with status {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise OpenCLError(f"{name} failed with status {status.value}")
        return handle

    def list_devices(self) -> Iterator[c_void_p]:
        def list_ids(name: str, *arguments: object) -> list[c_void_p]:
            ids, count = (c_void_p * 64)(), c_uint()
            getattr(self.library, name)(
                *arguments, len(ids), ids, byref(count)
            )  # None is no error.
            return [c_void_p(value) for value in ids[: count.value]]

        for platform in list_ids("clGetPlatformIDs"):
            yield from list_ids("clGetDeviceIDs", platform, c_uint64(ALL_DEVICES))

    def get_info(self, what: int) -> str:
        text = ctypes.create_string_buffer(1 << 16)
        self.call("clGetDeviceInfo", self.id, what, c_size_t(len(text)), text, None)
        return text.value.decode()

    def allocate(self, size: int) -> c_void_p:
        return self.create(
            "clCreateBuffer", self.context, c_uint64(READ_WRITE), c_size_t(size), None
        )

    def transfer(self, direction: str, buffer: c_void_p, array: Array) -> None:
        """`direction` is "Read" or "Write"."""
        place = (c_size_t(), c_size_t(array.nbytes), c_void_p(array.ctypes.data))
        self.call(f"clEnqueue{direction}Buffer", self.queue, buffer, 1, *place, 0, None, None)

    def build(
        self,
        source: str,
        function: str,
        arguments: Sequence[c_void_p | bytes],
        groups: Sequence[int],
        threads: Sequence[int],
    ) -> Launch:
        text = byref(c_char_p(source.encode()))
        program = self.create("clCreateProgramWithSource", self.context, 1, text, None)
        self.call("clBuildProgram", program, 1, byref(self.id), b"", None, None)
        kernel = self.create("clCreateKernel", program, function.encode())
        for index, argument in enumerate(arguments):
            value = bytes(argument)
            self.call("clSetKernelArg", kernel, index, c_size_t(len(value)), value)
        sizes = c_size_t * 3
        geometry = sizes(*(g * t for g, t in zip(groups, threads, strict=True))), sizes(*threads)
        return lambda: self.call(
            "clEnqueueNDRangeKernel", self.queue, kernel, 3, None, *geometry, 0, None, None
        )

    def time(self, launch: Launch, runs: int) -> float:
        return time_runs(launch, lambda: self.call("clFinish", self.queue), runs)


def time_runs(launch: Launch, finish: Launch, runs: int) -> float:
    """The median seconds from a launch until its work is done."""
    finish()
    samples = []
    for _ in range(runs):
        start = time.perf_counter()
        launch()
        finish()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)
