"""Times mcemm's OpenCL kernels beside CLBlast's, a naive kernel and cuBLAS."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import report
from kernels import BenchError, Json
from targets import Target

from .contenders import CLBlast, Contender, Mcemm, build_naive
from .device import Device, Launch, time_runs
from .problem import ROUTINES, Problem
from .tuning import climb

RUNS = 7


@dataclass
class Row:
    routine: str
    contender: str
    default: float
    """GFLOP/s, or NaN for a wrong result."""
    tuned: float = math.nan
    """The better of the default and what the search found."""
    search: Json | None = None


def measure(problem: Problem, launch: Launch, runs: int = RUNS) -> float:
    if not problem.check(launch):
        return math.nan
    return problem.operations / problem.device.time(launch, runs) / 1e9


def measure_contender(problem: Problem, contender: Contender, budget_seconds: float) -> Row:
    default = measure(problem, contender.build_default())
    search = climb(contender, problem, budget_seconds)
    # The winner is timed anew, since it may have won by luck.
    found = measure(problem, contender.build(search.settings)) if search.settings else default
    return Row(problem.routine.name, contender.name, default, max(default, found), asdict(search))


def measure_cublas(problem: Problem) -> Iterator[Row]:
    """If PyTorch has the same GPU."""
    try:
        import torch  # type: ignore[import-not-found, unused-ignore]
    except ModuleNotFoundError:
        return
    if not torch.cuda.is_available() or torch.cuda.get_device_name(0) != problem.device.name:
        return
    torch.set_float32_matmul_precision("highest")  # No matrix units.
    a, b, c = operands = torch.from_numpy(problem.integers).cuda()

    def launch() -> None:
        c.addmm_(b.T, a, alpha=problem.alpha.real, beta=problem.beta.real)

    launch()
    is_right = problem.is_answer(c.cpu().numpy())
    operands.copy_(torch.from_numpy(problem.normals))
    speed = problem.operations / time_runs(launch, torch.cuda.synchronize, RUNS) / 1e9
    yield Row(problem.routine.name, "cuBLAS", speed if is_right else math.nan)


def race(problem: Problem, tools: Path, budget_seconds: float) -> Iterator[Row]:
    for contender in (Mcemm(problem, tools), CLBlast(problem)):
        yield measure_contender(problem, contender, budget_seconds)
    if problem.routine.name == "sgemm":
        yield Row("sgemm", "naive", measure(problem, build_naive(problem), 1))
        if "NVIDIA" in problem.device.name:
            yield from measure_cublas(problem)
    for buffer in problem.buffers.values():
        problem.device.call("clReleaseMemObject", buffer)


def get_targets(rows: Sequence[Row]) -> Iterator[Target]:
    ours = {row.routine: row for row in rows if row.contender == Mcemm.name}
    for row in rows:
        own = ours[row.routine]
        if row.contender == CLBlast.name:
            yield Target(f"{row.routine} over CLBlast, neither tuned", own.default / row.default, 1)
            yield Target(f"{row.routine} over CLBlast, both tuned", own.tuned / row.tuned, 1)
        elif row.contender == "cuBLAS":
            yield Target("tuned sgemm over cuBLAS in f32", own.tuned / row.default, 0.8)


def describe(row: Row) -> list[str]:
    speeds = [report.number(row.default), report.number(row.tuned)]
    return [row.routine, row.contender, *speeds, str(row.search["timed"]) if row.search else "-"]


def run(
    tools: Path, out: Path, wanted: str, routines: Sequence[str], size: int, budget_seconds: float
) -> None:
    """`size` 0 is 4096 on an NVIDIA GPU and 1024 elsewhere."""
    device = Device(wanted)
    size = size or (4096 if "NVIDIA" in device.name else 1024)
    if size < 16 or size % 16:
        raise BenchError("the size must be a multiple of 16")
    title = f"{device.name}, driver {device.driver}: {size}^3, {budget_seconds:g} s of tuning each"
    print(title, flush=True)
    out.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    for routine in (ROUTINES[name] for name in routines):
        if routine.is_double and not device.has_f64:
            print(f"{routine.name} is left out: the device has no f64")
            continue
        for row in race(Problem(device, routine, size), tools, budget_seconds):
            rows.append(row)
            results = {"title": title, "rows": list(map(asdict, rows))}
            (out / "opencl.json").write_text(json.dumps(results, indent=1) + "\n")

    head = ["routine", "contender", "GFLOP/s", "tuned", "schedules timed"]
    tables = report.table(head, map(describe, rows), 2), report.target_table(get_targets(rows))
    (out / "opencl.txt").write_text("\n\n".join([title, *tables]) + "\n")
    print(*tables, sep="\n\n")
    for row in rows:
        faulty = row.contender == Mcemm.name and row.search and row.search["wrong"]
        if faulty or math.isnan(row.default):
            raise BenchError(f"{row.contender} gave a wrong result in {row.routine}")
