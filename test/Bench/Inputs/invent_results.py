"""Writes results with known speeds for every case, for testing the report."""

import sys
from pathlib import Path

from cases import GROUPS, MODES, MULTIPLY_LOOP
from plan import CEILING, CUBLAS, MLX, OURS, RESULTS_FILE, Measurement, Results


def measure(group, case, owner, mode, tflops):
    seconds = case.flops / tflops / 1e12
    return Measurement(group, case, owner, "64x64x16/32x32", mode, 0.5, seconds, registers=96)


def our_tflops(case):
    if case.cold:
        return (4.8 if case.weights else 2.4) * case.m**0.5
    if case.m == 4097:
        return 38 if case.padded else 22
    return 38 if case.transpose == "tn" else 39 if case.variant else 30 if case.experts > 1 else 40


counts = ["deviceLoadBytes", "deviceStoreBytes", "threadgroupLoadBytes", "threadgroupStoreBytes"]
theirs = dict.fromkeys([*counts, "barriers"], 100)
ours = theirs | {"threadgroupLoadBytes": 120, "barriers": 50}
tiles = [{"case": "a case", "tile": "a tile", OURS: ours, MLX: theirs}]
work = {"tiles": tiles, "weightBytesRatio": 2}
results = Results({"race": False, "gpu": "No GPU", "mlx": "0", "bandwidth": 8e12, "work": work})
rows = results.measurements
rows += [measure("ceiling", MULTIPLY_LOOP, CEILING, mode, 50) for mode in MODES]
for group, cases in GROUPS.items():
    for case in cases:
        speed = our_tflops(case)
        rows.append(measure(group, case, CUBLAS, "", speed * 1.25))
        for mode, lead in zip(MODES, [1.1, 1.2] if group == "dense" else [1.1], strict=False):
            rows.append(measure(group, case, OURS, mode, speed))
            if case.weights or not case.variant:
                rows += [measure(group, case, MLX, mode, speed / lead / slow) for slow in (2, 1, 3)]

if sys.argv[2:] == ["wrong"]:
    spoiled = next(row for row in rows if row.owner == OURS)
    spoiled.error, spoiled.seconds = 7.0, None
results.write(Path(sys.argv[1], RESULTS_FILE))
