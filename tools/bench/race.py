"""Races schedules of one's own choosing against MLX. docs/performance.md describes the file."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from cases import ELEMENT_BYTES, MODES, MULTIPLY_LOOP, TRANSPOSES, VARIANTS, Case
from kernels import TILE_KEYS, BenchError, Json, Kernel, Tools, describe_settings
from plan import CUBLAS, MLX, OURS, Measurement, Results
from prepare import Lineup
from report import number, speed, table

COUNTS = range(1, 1025)
CHOICES: dict[str, Sequence[object]] = {
    "dtype": [dtype for dtype in ELEMENT_BYTES if dtype != "i32"],
    "variant": list(VARIANTS),
    "batch": COUNTS,
    "experts": COUNTS,
    "transpose": TRANSPOSES,
    "mode": MODES,
    **dict.fromkeys(("padded", "cold", "mlx"), (False, True)),
}
DEFAULTS: Json = {"shape": [], "schedules": [{}], "mode": "balanced", "mlx": True}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_objects(value: Any) -> list[Json]:
    if not all(isinstance(each, dict) for each in as_list(value)):
        raise BenchError(f"expected an object or a list of objects, but found {json.dumps(value)}")
    return as_list(value)


def cross(options: Json) -> Iterator[Json]:
    """Every way to take one value of each key."""
    for values in product(*map(as_list, options.values())):
        yield dict(zip(options, values, strict=True))


def parse_numbers(text: object, example: str) -> list[int]:
    if not re.fullmatch(re.sub(r"\d+", r"[1-9]\\d*", example), str(text)):
        raise BenchError(f"'{text}' should be written like '{example}'")
    return [int(digits) for digits in re.findall(r"\d+", str(text))]


def check_round(options: Json) -> None:
    for key, value in options.items():
        if key not in CHOICES | DEFAULTS:
            raise BenchError(f"unknown key '{key}'; the keys are {', '.join(CHOICES | DEFAULTS)}")
        if key in CHOICES and any(each not in CHOICES[key] for each in as_list(value)):
            choices = f"1 to {COUNTS[-1]}" if CHOICES[key] is COUNTS else json.dumps(CHOICES[key])
            raise BenchError(f"'{key}' is {json.dumps(value)}, but takes {choices}")


def expand_schedules(schedules: Any) -> Iterator[Json]:
    for schedule in as_objects(schedules):
        for settings in cross(schedule):
            tiles = settings.pop("tile", None)
            sizes = parse_numbers(tiles, "64x64x16/32x32") if tiles else []
            yield dict(zip(TILE_KEYS, sizes, strict=False)) | settings


def line_up_round(tools: Tools, name: str, options: Json, folder: Path) -> Iterator[Lineup]:
    check_round(options)
    options = DEFAULTS | options
    modes, with_mlx = as_list(options.pop("mode")), options.pop("mlx")
    schedules = list(expand_schedules(options.pop("schedules")))
    for fields in cross(options):
        m, n, k = parse_numbers(fields.pop("shape"), "512x4096x4096")
        lineup = Lineup(name, Case(m, n, k, **fields), modes)
        for settings in schedules:
            if "manifest" in settings:
                path = settings["manifest"]
                lineup.kernels.append((OURS, Kernel.read(folder / path, path)))
            else:
                lineup.add_ours(tools, settings, describe_settings(settings) or "chosen")
        if with_mlx:
            lineup.add_mlx()
        yield lineup


def line_up(tools: Tools, path: Path) -> list[Lineup]:
    try:
        rounds = as_objects(json.loads(path.read_bytes()))
    except ValueError as error:
        raise BenchError(f"{path}: {error}") from None
    return [
        lineup
        for index, options in enumerate(rounds, 1)
        for lineup in line_up_round(tools, f"round {index}", options, path.parent)
    ]


def round_table(results: Results, name: str, cases: Sequence[Case]) -> str:
    """A row for each schedule and a column for each case and mode."""
    own = Results(results.notes, [each for each in results.measurements if each.group == name])
    modes = [mode for mode in MODES if any(each.mode == mode for each in own.measurements)]
    columns = list(product(modes, cases))
    rows: dict[str, list[Measurement]] = {}
    for each in own.measurements:
        if each.owner == OURS:
            rows.setdefault(each.label, []).append(each)

    def describe(label: str, runs: Sequence[Measurement | None]) -> list[str]:
        found = [run for run in runs if run]
        registers = str(max((run.registers for run in found), default=0) or "")
        cells = [label, registers + ("!" if any(run.local_bytes for run in found) else "")]
        for run in runs:
            seconds = run.seconds if run else None
            cells.append(speed(run.case, run.case.flops / seconds) if run and seconds else "-")
        return cells

    lines = []
    for label, runs in rows.items():
        by_column = {(run.mode, run.case): run for run in runs}
        lines.append(describe(label, [by_column.get(column) for column in columns]))
    for peer in (MLX, CUBLAS):
        lines.append(describe(peer, [own.best(case, peer, mode) for mode, case in columns]))
    ratios = [own.rate(case, OURS, mode) / own.rate(case, MLX, mode) for mode, case in columns]
    lines.append(["best over MLX", "", *(number(ratio, 2) for ratio in ratios)])

    titles = [[case.shape, case.name.split(" ", 1)[1], mode] for mode, case in columns]
    heads = [["", "", *line] for line in zip(*titles, strict=True)]
    heads[0][0], heads[-1][1] = name, "regs"
    return table(heads[0], heads[1:] + lines)


def tables(results: Results) -> list[str]:
    rounds = [item for item in results.groups().items() if item[1] != [MULTIPLY_LOOP]]
    legend = "regs: the most in any column; ! marks spills or arrays in local memory."
    return [legend, *(round_table(results, *item) for item in rounds)]
