"""Results as text."""

import math
from collections.abc import Iterable, Sequence

from cases import MODES, MULTIPLY_LOOP, Case
from kernels import Json
from plan import CEILING, CUBLAS, MLX, OURS, Results
from targets import COUNTS, Target, against_mlx, work_ratio


def table(head: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> str:
    """The first `names` columns are set to the left and the others to the right."""
    lines = [head, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index < names else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def number(value: float, digits: int = 1) -> str:
    return "-" if math.isnan(value) else f"{value:.{digits}f}"


def speed(case: Case, flops_per_second: float) -> str:
    """TFLOP/s, but GB/s for a case that waits for memory."""
    if case.cold:
        return number(flops_per_second / case.flops * case.least_bytes / 1e9, 0)
    return number(flops_per_second / 1e12)


def machine(results: Results) -> str:
    notes = results.notes
    loops = [
        f"{number(results.rate(MULTIPLY_LOOP, CEILING, mode) / 1e12)} {mode}" for mode in MODES
    ]
    return (
        f"{notes['gpu']}, MLX {notes['mlx']}. Bandwidth {results.bandwidth / 1e9:.0f} GB/s. "
        f"Multiplies alone, TFLOP/s: {', '.join(loops)}.\n"
        "Speeds are in TFLOP/s, or in GB/s for cold cases. None is from Apple hardware."
    )


def wrong_results(results: Results) -> list[str]:
    return [
        f"WRONG: {each.owner} {each.label} ({each.mode}) on {each.case.name}: "
        f"{each.error:.3g} times the allowed error"
        for each in results.measurements
        if each.seconds is None
    ]


def group_table(results: Results, group: str, cases: Sequence[Case]) -> str:
    modes = [mode for mode in MODES if any(results.best(case, MLX, mode) for case in cases)]
    head = [group, "schedule", "regs"]
    for mode in modes or MODES[:1]:
        head += [OURS if mode == MODES[0] else mode, MLX, "ratio"]

    def row(case: Case) -> list[str]:
        ours = results.best(case, OURS)
        cells = [case.name, ours.label if ours else "-", str(ours.registers) if ours else "-"]
        for mode in modes or MODES[:1]:
            cells += [speed(case, results.rate(case, owner, mode)) for owner in (OURS, MLX)]
            cells.append(number(against_mlx(results, case, mode), 2))
        return [*cells, speed(case, results.rate(case, CUBLAS))]

    return table([*head, CUBLAS], map(row, cases), names=2)


def group_tables(results: Results) -> list[str]:
    return [
        group_table(results, group, cases)
        for group, cases in results.groups().items()
        if cases != [MULTIPLY_LOOP]
    ]


def work_table(work: Json) -> str:
    rows = [
        [
            counted["case"],
            counted["tile"],
            *(number(work_ratio(counted, name), 3) for name in COUNTS),
        ]
        for counted in work["tiles"]
    ]
    return table(["counted work over MLX's", "tile", *COUNTS], rows, names=2)


def target_table(targets: Iterable[Target]) -> str:
    return table(["target", "figure", "limit", "verdict"], (target.row for target in targets))
