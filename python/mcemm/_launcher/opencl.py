"""Launches OpenCL kernels on NumPy arrays."""

from __future__ import annotations

import ctypes
import functools
import importlib.metadata
import os
import threading
import warnings
from typing import Any

import numpy as np
import pyopencl as cl

from .overlap import _check_apart
from .plan import _SIZE_LIMIT, _dense_order, _Layout, _Plan, _View
from .program import _Program

Tensor = np.ndarray[Any, Any]

# Guards the choice of a device, and a kernel's arguments until it is enqueued.
_lock = threading.RLock()
_LARGEST_ALIGN = 16384


def _announce_driver() -> None:
    """pip cannot tell OpenCL's loader of the driver that "mcemm[opencl]" installs."""
    for package in importlib.metadata.distributions(name="intel-opencl-rt"):
        for file in package.files or ():
            if file.name == "libintelocl.so":
                os.environ.setdefault("OCL_ICD_FILENAMES", os.path.normpath(file.locate()))


@functools.cache
def _open_device() -> tuple[cl.Context, cl.CommandQueue]:
    """The one that PYOPENCL_CTX names, or else the first GPU, or else the first."""
    _announce_driver()
    try:
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    except cl.Error:
        devices = []
    if not devices:
        raise RuntimeError('OpenCL has no device: pip install "mcemm[opencl]", or install a driver')
    devices.sort(key=lambda device: not device.type & cl.device_type.GPU)
    if "PYOPENCL_CTX" in os.environ:
        devices = cl.choose_devices(interactive=False)
    context = cl.Context(devices[:1])
    return context, cl.CommandQueue(context)


def _takes_pointers(device: cl.Device) -> bool:
    """Whether it is a processor whose kernels can be given any address of ours.

    Intel's driver would copy the array behind a buffer, unless that starts on 128 bytes.
    """
    try:
        sharing = device.svm_capabilities & cl.device_svm_capabilities.FINE_GRAIN_SYSTEM
    except (AttributeError, cl.Error):  # It came with OpenCL 2.0.
        return False
    return bool(sharing and device.type & cl.device_type.CPU)


def _get_queue() -> cl.CommandQueue:
    with _lock:
        return _open_device()[1]


def _allocate(layout: _Layout, dtype: Any, align: int) -> Tensor:
    size = np.dtype(dtype).itemsize
    memory = np.empty(max(layout.length, layout.offset) * size + align, np.uint8)
    start = -memory.ctypes.data % align + layout.offset * size
    return np.ndarray(layout.shape, dtype, memory, start, [n * size for n in layout.strides])


@functools.lru_cache(maxsize=4096)
def _list_buffers(plan: _Plan) -> list[tuple[str, int, int, Any]]:
    """Each buffer's name, flags and bytes and, if it is the caller's memory, a type for that."""
    buffers: list[tuple[str, int, int, Any]] = []
    flags = cl.mem_flags
    for buffer in plan.kernel.buffers:
        size = buffer.itemsize * plan.layouts[buffer.name].length
        access = flags.READ_ONLY if buffer.access == "read" else flags.READ_WRITE
        if size and buffer.access != "scratch":
            buffers.append((buffer.name, access | flags.USE_HOST_PTR, size, ctypes.c_char * size))
        else:
            buffers.append((buffer.name, access, size or 1, None))
    return buffers


class _OpenCLProgram(_Program[Tensor]):
    tensor = np.ndarray
    takes_pointers = False

    def __init__(self, manifest: dict[str, Any]) -> None:
        super().__init__(manifest)
        self.build = functools.cache(self._build)
        self.get_function = functools.cache(lambda name: cl.Kernel(self.build()[2], name))

    def _build(self) -> tuple[cl.Context, cl.CommandQueue, cl.Program]:
        context, queue = _open_device()
        self.takes_pointers = _takes_pointers(queue.device)
        # pyopencl warns of any log, and Intel's driver logs its progress. Pass on real warnings.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cl.CompilerWarning)
            program = cl.Program(context, self.manifest["text"]).build()
        log = program.get_build_info(queue.device, cl.program_build_info.LOG)
        if "warning" in log:
            warnings.warn(log, cl.CompilerWarning, stacklevel=1)
        return context, queue, program

    def view(self, name: str, array: Tensor) -> _View:
        size = array.itemsize
        if not (array.dtype.isnative and size) or any(stride % size for stride in array.strides):
            raise ValueError(f"{name} is misaligned, or in the other byte order; copy it first")
        strides = tuple(stride // size for stride in array.strides)
        # Any array may stand for a buffer that has an offset, since `run` copies it.
        start = _SIZE_LIMIT * _LARGEST_ALIGN + array.ctypes.data % _LARGEST_ALIGN
        return _View(array.dtype.name, array.shape, strides, start)

    def launch(self, plan: _Plan, params: bytes, pointers: dict[str, int]) -> None:
        """Works on the memory at `pointers` itself where the device can, and waits for the end."""
        with _lock:
            context, queue, _ = self.build()
        bound: dict[str, Any] = {"params": params}
        copied = {}
        for name, flags, size, kind in _list_buffers(plan):
            memory = kind and kind.from_address(pointers[name])
            if memory and self.takes_pointers:
                bound[name] = cl.SVM(memory)
            else:
                bound[name], copied[name] = cl.Buffer(context, flags, size, memory), memory
        try:
            with _lock:
                for dispatch, grid in plan.grids:
                    function = self.get_function(dispatch.function)
                    for index, name in enumerate(dispatch.bindings):
                        function.set_arg(index, bound[name])
                    cl.enqueue_nd_range_kernel(queue, function, grid, tuple(dispatch.threads))
            for result in plan.kernel.results:
                if copied.get(result.name):
                    cl.enqueue_copy(queue, copied[result.name], bound[result.name])
        finally:
            # Even after Ctrl-C, the arrays must outlive the kernel.
            queue.finish()

    def run(self, plan: _Plan, params: bytes, given: dict[str, Tensor]) -> tuple[Tensor, ...]:
        layouts, arrays = plan.layouts, dict(given)
        _check_apart(plan, {n: (0, x.ctypes.data) for n, x in given.items() if layouts[n].length})
        for buffer in plan.kernel.buffers:
            name, is_result = buffer.name, buffer in plan.kernel.results
            if is_result and name in given and not given[name].flags.writeable:
                raise ValueError(f"{plan.kernel.name}: {name} is read-only")
            # A device with memory of its own would write back the gaps between rows too, and any
            # device may read from the pointer on, which is before an array that has an offset.
            has_gaps = is_result and _dense_order(layouts[name]) is None
            if has_gaps or layouts[name].offset or (is_result and name not in given):
                arrays[name] = _allocate(layouts[name], buffer.dtype, buffer.align)
                if buffer in plan.kernel.inputs:
                    arrays[name][...] = given[name]
        pointers = {n: x.ctypes.data - layouts[n].offset * x.itemsize for n, x in arrays.items()}
        self.launch(plan, params, pointers)
        for name in (buffer.name for buffer in plan.kernel.results):
            if given.get(name, arrays[name]) is not arrays[name]:
                given[name][...] = arrays[name]
        return tuple(given.get(b.name, arrays[b.name]) for b in plan.kernel.results)
