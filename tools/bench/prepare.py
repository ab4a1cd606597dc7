"""Generates and builds every contender. Needs the mcemm tools, clang and MLX, but no GPU."""

import math
import os
import struct
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

import mlx_kernels
import mlx_source
from cases import GROUPS, MODES, MULTIPLY_LOOP, Case, quantized
from kernels import BenchError, Json, Kernel, Tools, describe_dispatch, describe_product, evaluate
from plan import CEILING, MLX, OURS, Entry, Heat, Plan

WORK_CASE = Case(128, 128, 256)
WORK_KINDS = [("f16", "nn"), ("f16", "nt"), ("f32", "tn")]


@dataclass
class Lineup:
    """A case and its contenders' kernels, before they are built."""

    group: str
    case: Case
    modes: Sequence[str]
    kernels: list[tuple[str, Kernel]] = field(default_factory=list)
    """Each with its owner."""

    def add_ours(self, tools: Tools, settings: Json, label: str | None = None) -> None:
        """A kernel that the compiler refuses is reported, and the others still run."""
        try:
            kernel = tools.generate(self.case, settings)
        except BenchError as refusal:
            print(f"skipping {label or OURS} on {self.case.name}: {refusal}")
            return
        self.kernels.append((OURS, replace(kernel, label=label or kernel.label)))

    def add_mlx(self) -> None:
        self.kernels += [(MLX, kernel) for kernel in mlx_kernels.contenders(self.case)]


def multiply_loop() -> Lineup:
    case = MULTIPLY_LOOP
    source = Path(__file__).with_name("multiply_loop.metal").read_text()
    dispatch = describe_dispatch("multiply_loop", "A B D params", ["N / 64", "M / 64"], [128])
    manifest = describe_product(case, [dispatch])
    kernel = Kernel("32x32", f"#define REPEATS {case.repeats}\n{source}", manifest)
    return Lineup("ceiling", case, MODES, [(CEILING, kernel)])


def line_up(tools: Tools, group: str, case: Case) -> Lineup:
    lineup = Lineup(group, case, MODES if group == "dense" else MODES[:1])
    lineup.add_ours(tools, {"splitK": "auto"} if group == "long-k" else {})
    lineup.add_mlx()
    return lineup


def line_up_groups(tools: Tools, groups: Sequence[str], pattern: str) -> list[Lineup]:
    cases = [(group, case) for group in groups for case in GROUPS[group] if pattern in case.name]
    return [line_up(tools, group, case) for group, case in cases]


def count_work(tools: Tools) -> Json:
    """What the CPU device counts, which does not depend on any GPU."""
    return {"tiles": count_tiles(tools), "weightBytesRatio": count_weight_bytes(tools)}


def count_tiles(tools: Tools) -> list[Json]:
    """Ours and MLX's at each of its three main tiles."""

    def count(tile: mlx_kernels.Tile, kind: tuple[str, str]) -> Json:
        case = replace(WORK_CASE, dtype=kind[0], transpose=kind[1])
        kernels = {OURS: tools.generate(case, tile.schedule), MLX: mlx_kernels.steel(case, tile)}
        counts = {owner: tools.count_work(kernel, case) for owner, kernel in kernels.items()}
        return {"case": case.name, "tile": str(tile), **counts}

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda job: count(*job), product(mlx_kernels.TILES[:3], WORK_KINDS)))


def count_weight_bytes(tools: Tools) -> float:
    """How many times as many bytes of 4-bit weights are read for eight rows as for one."""

    def count(rows: int) -> int:
        case = quantized("affine4", rows)
        # The schedule is the one for the whole layer, on a slice of it.
        work = tools.count_work(tools.generate(case, {}), replace(case, n=128))
        return sum(size for name, size in work["loadedBytes"].items() if name.startswith("B"))

    return count(8) / count(1)


def make_entry(case: Case, owner: str, kernel: Kernel, mode: str, ptx: str) -> Entry:
    """Does for one launch what any host does with a manifest."""
    values = case.sizes
    params = bytearray(4 * len(kernel.manifest["params"]))
    for param in kernel.manifest["params"]:
        name = param["name"]
        values[name] = evaluate(param.get("value", name), values)
        struct.pack_into("<I", params, param["offset"], values[name])
    constants = {name: struct.pack("<i", value).hex() for name, value in kernel.constants.items()}
    dispatches = [
        {
            "bindings": dispatch["bindings"],
            "grid": [evaluate(size, values) for size in dispatch["threadgroups"]],
            "block": math.prod(dispatch["threadsPerThreadgroup"]),
        }
        for dispatch in kernel.manifest["dispatches"]
    ]
    scratch_bytes = {
        buffer["name"]: evaluate(buffer["bytes"], values)
        for buffer in kernel.manifest["buffers"]
        if buffer["access"] == "scratch"
    }
    constants["params"] = params.hex()
    return Entry(owner, kernel.label, mode, ptx, dispatches, constants, scratch_bytes)


def build(tools: Tools, lineups: Sequence[Lineup], notes: Json, folder: Path) -> Plan:
    """Builds each distinct kernel once, in a subfolder of `folder` that later runs reuse."""
    jobs: dict[str, tuple[Kernel, str]] = {}
    heats = []
    for lineup in lineups:
        entries = []
        for mode, (owner, kernel) in product(lineup.modes, lineup.kernels):
            name = f"{owner.split()[0].lower()}-{kernel.digest}-{mode}"
            jobs[name] = (kernel, mode)
            entries.append(make_entry(lineup.case, owner, kernel, mode, name))
        heats.append(Heat(lineup.group, lineup.case, entries))

    print(f"building {len(jobs)} kernels in {folder}", file=sys.stderr)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        paths = pool.map(lambda name: tools.build_ptx(*jobs[name], folder / name), jobs)
        ptx = {name: path.read_bytes() for name, path in zip(jobs, paths, strict=True)}
    return Plan(heats, {"mlx": mlx_source.version(), **notes}, ptx)
