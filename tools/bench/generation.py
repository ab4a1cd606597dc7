"""How long `mcemm` takes to write kernels, and how much memory. Needs no GPU."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from cases import TRANSPOSES
from kernels import ROOT, BenchError, Json, Tools
from targets import Target

CORES = 2
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def make_config(thousands: int) -> Json:
    """A thousand distinct kernels for each value of a built-in alpha."""
    sides = [16, 32, 48, 64, 96]
    matrix = {
        "dtype": ["f16", "f32"],
        "transpose": TRANSPOSES,
        "activation": ["none", "relu", "gelu", "silu", "sigmoid"],
        "tileM": sides,
        "tileN": sides,
        "alpha": list(range(2, 2 + thousands)),
    }
    return {"defaults": {"tileK": 16, "beta": True, "bias": True}, "matrix": matrix}


def limit_cores() -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])


def measure(tools: Tools, config: Path, kernels: int, runs: int, folder: Path) -> Cost:
    """The median time and the peak memory of whole runs, each in a new process."""
    command: list[str | Path] = [tools.folder / "mcemm", config, "-o", folder / "out.metal"]
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, preexec_fn=limit_cores
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT_BYTES / 1e6))
        if status:
            raise BenchError(f"mcemm failed on {config}")
    # Line by line: a child's peak memory starts from that of this process.
    with (folder / "out.metal").open() as source:
        written = sum(line.startswith("kernel void") for line in source)
    if written != kernels:
        raise BenchError(f"{config} gave {written} kernels instead of {kernels}")
    seconds, megabytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(megabytes))


def run(tools: Tools) -> list[Target]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def measure_many(thousands: int, runs: int) -> Cost:
            config = folder / "config.json"
            config.write_text(json.dumps(make_config(thousands)))
            return measure(tools, config, 1000 * thousands, runs, folder)

        example = measure(tools, ROOT / "examples" / "gemm.json", 15, 11, folder)
        small, large = measure_many(1, 3), measure_many(10, 1)
    return [
        Target("examples/gemm.json: time", 1000 * example.seconds, 150, " ms", at_most=True),
        Target("1,000 kernels: time", small.seconds, 6, " s", at_most=True),
        Target("1,000 kernels: memory", small.megabytes, 500, " MB", at_most=True),
        Target("10,000 kernels against 1,000", large.seconds / small.seconds, 11, at_most=True),
    ]
