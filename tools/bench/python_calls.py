"""Times the Python package on NumPy arrays: a first call, a cached call, and one row against NumPy.

Both sides run on one thread.
"""

import argparse
import functools
import os
import statistics
import sys
import time
import types
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

# Drivers read these as they load. The first two would hold OpenBLAS to an older processor.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ.update(POCL_MAX_PTHREAD_COUNT="1", POCL_CPU_MAX_CU_COUNT="1")

import gguf
import ml_dtypes
import numpy as np
import threadpoolctl
from numpy.typing import NDArray

import mcemm
from mcemm import _compiler, _products
from mcemm._launcher import opencl

Array = NDArray[Any]
Work = Callable[[], object]
DENSE: dict[str, Any] = {"f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
FORMATS = ("f32", "f16", "q4_k")
GGUF = ("q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "mxfp4", "iq4_nl", "iq4_xs")
GGUF_K = tuple(f"q{bits}_k" for bits in range(2, 7))
random = np.random.default_rng(1)


def make_weights(name: str, n: int, k: int) -> tuple[Array | mcemm.Weights, Array]:
    """Weights as mcemm takes them, and their values in f32."""
    if name in DENSE:
        stored = random.standard_normal((n, k), np.float32).astype(DENSE[name])
        return stored, stored.astype(np.float32)
    kind = gguf.GGMLQuantizationType[name.upper()]
    values, size = gguf.GGML_QUANT_SIZES[kind]
    # Random bytes are valid blocks, unless they make a scale huge. These are few, and repeat.
    blocks = random.integers(0, 256, (4096, size), np.uint8)
    with np.errstate(all="ignore"):
        largest = np.abs(gguf.dequantize(blocks, kind)).max(axis=1)
    blocks = blocks[(largest > 1e-3) & (largest < 1e3)]
    data = random.choice(blocks, n * k // values).reshape(n, -1)
    tensor = types.SimpleNamespace(name=name, tensor_type=kind, shape=(k, n), data=data)
    return mcemm.Weights.from_gguf(tensor), gguf.dequantize(data, kind)


def time_once(work: Work, calls: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def list_calls() -> Iterator[tuple[str, Work]]:
    for name in FORMATS:
        w, bias = make_weights(name, 256, 256)[0], np.ones(256, np.float32)
        for m in 1, 16, 512:
            x = np.ones((m, 256), np.float32)
            yield f"linear, {name}, M = {m}", functools.partial(mcemm.linear, x, w, bias, "gelu")
    a = np.ones((4, 64, 64), np.float32)
    yield "matmul, f32, batched", functools.partial(mcemm.matmul, a, a)


def time_compiler(work: Work, repeats: int) -> float:
    """The seconds that a first call spends in libmcemm."""
    with mock.patch.object(_products, "compile_text", wraps=_compiler.compile_text) as spy:
        _products._prepare.cache_clear()
        _products._load.cache_clear()
        work()
    again = functools.partial(_compiler.compile_text, *spy.call_args.args)
    return statistics.median(time_once(again) for _ in range(repeats))


def time_python(work: Work, repeats: int) -> float:
    """The seconds of a cached call, with each call to pyopencl replaced by an idle one."""
    nothing: Any = "".format  # A built-in that takes any arguments.
    idle = types.SimpleNamespace(set_arg=nothing, finish=nothing)
    functions = dict.fromkeys(("Buffer", "enqueue_nd_range_kernel", "enqueue_copy"), nothing)
    with (
        mock.patch.multiple("pyopencl", Kernel=lambda *_: idle, **functions),
        mock.patch.object(opencl._OpenCLProgram, "_build", lambda _: (None, idle, None)),
    ):
        _products._prepare.cache_clear()
        _products._load.cache_clear()
        work()
        return statistics.median(time_once(work, 200) for _ in range(repeats))


def report_calls(repeats: int) -> None:
    print("| Call | First: our compiler, ms | Cached: our Python, us |\n|---|---|---|")
    for label, work in list_calls():
        first, cached = time_compiler(work, repeats), time_python(work, repeats)
        print(f"| {label} | {first * 1e3:.1f} | {cached * 1e6:.1f} |", flush=True)
    _products._prepare.cache_clear()
    _products._load.cache_clear()


def report_rows(m: int, n: int, k: int, formats: list[str], repeats: int, by_columns: bool) -> None:
    print(f"| Weights, {m}x{n}x{k} | mcemm, ms | NumPy in f32, ms | Speed |\n|---|---|---|---|")
    x = random.standard_normal((m, k)).astype(np.float32)
    for name in formats:
        w, values = make_weights(name, n, k)
        if by_columns and isinstance(w, np.ndarray):
            w, values = np.asfortranarray(w), np.asfortranarray(values)
        sides = functools.partial(mcemm.linear, x, w), functools.partial(np.matmul, x, values.T)
        bound = 1e-5 * (np.abs(x) @ np.abs(values).T)
        if not np.all(np.abs(sides[0]() - x @ values.T.astype(np.float64)) <= bound):
            sys.exit(f"bench: error: the result with {name} weights is wrong")
        # The sides take turns, a few calls at a time, so that a busy machine slows both.
        turns = [[min(time_once(side) for _ in range(3)) for side in sides] for _ in range(repeats)]
        ours, theirs = map(statistics.median, zip(*turns, strict=True))
        print(
            f"| {name} | {ours * 1e3:.2f} | {theirs * 1e3:.2f} | {theirs / ours:.2f}x |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev bench python", description=__doc__)
    parser.add_argument("--only", choices=("calls", "rows"), help="one of the two tables")
    parser.add_argument(
        "--weights",
        action="append",
        help="f32, f16, bf16, or a GGUF type such as q4_k; default: all",
    )
    parser.add_argument("--by-columns", action="store_true", help="store dense weights as K x N")
    parser.add_argument(
        "--shape", nargs=3, type=int, default=(1, 8192, 1536), metavar=("M", "N", "K")
    )
    parser.add_argument("--repeats", type=int, default=15, help="each figure is their median")
    options = parser.parse_args()
    threadpoolctl.threadpool_limits(1)
    device = opencl._get_queue().device
    print(f"{device.name}, {device.platform.version}, compute units: {device.max_compute_units}")
    for blas in threadpoolctl.threadpool_info():
        print(f"NumPy {np.__version__}, {blas['internal_api']} for {blas.get('architecture')}\n")
    if options.only != "rows":
        report_calls(options.repeats)
        print()
    if options.only != "calls":
        m, n, k = options.shape
        formats = options.weights or [*DENSE, *GGUF, *GGUF_K]
        report_rows(m, n, k, formats, options.repeats, options.by_columns)


if __name__ == "__main__":
    main()
