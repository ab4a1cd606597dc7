"""The speeds that mcemm's kernels must reach, and whether they do."""

import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from cases import (
    BATCHED,
    COLUMN_MAJOR,
    FOUR_BIT_VARIANTS,
    GEMV,
    GROUPED,
    GROUPS,
    MAIN_TYPES,
    MULTIPLY_LOOP,
    TRANSPOSES,
    Case,
    quantized,
    square,
)
from kernels import Json
from plan import CEILING, CUBLAS, MLX, OURS, Results

COUNTS = {
    "device bytes": ("deviceLoadBytes", "deviceStoreBytes"),
    "threadgroup bytes": ("threadgroupLoadBytes", "threadgroupStoreBytes"),
    "barriers": ("barriers",),
}


@dataclass(frozen=True)
class Target:
    work: str
    figure: float
    """NaN if a case that it needs was left out or gave a wrong result."""
    limit: float
    unit: str = "x"
    at_most: bool = False

    @property
    def verdict(self) -> str:
        if math.isnan(self.figure):
            return "not measured"
        met = self.figure <= self.limit if self.at_most else self.figure >= self.limit
        return "met" if met else "MISSED"

    @property
    def row(self) -> list[str]:
        figure = "-" if math.isnan(self.figure) else f"{self.figure:.4g}{self.unit}"
        limit = f"{'<=' if self.at_most else '>='} {self.limit:g}{self.unit}"
        return [self.work, figure, limit, self.verdict]


def least(values: Iterable[float]) -> float:
    """`min`, but any NaN makes it NaN, and so does having no values."""
    return min(values, key=lambda value: (not math.isnan(value), value), default=math.nan)


def geometric_mean(values: Iterable[float]) -> float:
    return math.exp(statistics.fmean(map(math.log, values)))


def against_mlx(results: Results, case: Case, mode: str) -> float:
    return results.rate(case, OURS, mode) / results.rate(case, MLX, mode)


def dense_mean(results: Results, mode: str) -> float:
    """Each shape counts once, however many types and transposes it was run in."""
    shapes = groupby(sorted(GROUPS["dense"], key=lambda case: case.shape), lambda case: case.shape)
    return geometric_mean(
        geometric_mean(against_mlx(results, case, mode) for case in cases) for _, cases in shapes
    )


def speed_targets(results: Results) -> Iterator[Target]:
    def ours(case: Case) -> float:
        return results.rate(case, OURS)

    def against_plain(case: Case) -> float:
        return ours(case) / ours(case.plain)

    def ragged(padded: bool) -> float:
        return least(
            ours(replace(square(4097, "f16", each), padded=padded))
            / ours(square(4096, "f16", each))
            for each in ("nn", "nt")
        )

    def transposes(dtype: str) -> float:
        rates = [ours(square(4096, dtype, transpose)) for transpose in TRANSPOSES]
        return least(rates) / max(rates)

    yield Target("Dense, balanced, against MLX: mean", dense_mean(results, "balanced"), 1.05)
    worst = least(against_mlx(results, case, "balanced") for case in GROUPS["dense"])
    yield Target("Dense, balanced, against MLX: worst case", worst, 0.97)
    for dtype in MAIN_TYPES:
        share = ours(square(4096, dtype)) / results.rate(MULTIPLY_LOOP, CEILING)
        yield Target(f"4096^3 {dtype} nt against multiplies alone", 100 * share, 88, "%")
    yield Target("Dense, fast, against MLX: mean", dense_mean(results, "fast"), 1.3)
    yield Target("4097^3 padded against 4096^3, worse of nn and nt", ragged(True), 0.9)
    yield Target("4097^3 unpadded against 4096^3, worse of nn and nt", ragged(False), 0.7)
    for dtype in MAIN_TYPES:
        yield Target(f"4096^3 {dtype}: slowest transpose against fastest", transposes(dtype), 0.9)
    fused = least(against_plain(square(4096, dtype, variant="bias+gelu")) for dtype in MAIN_TYPES)
    yield Target("4096^3 bias + GELU against none, worse of f16 and f32", fused, 0.97)

    for peer in (CUBLAS, MLX):
        yield Target(f"{GEMV.name} against {peer}", ours(GEMV) / results.rate(GEMV, peer), 1.0)
    share = ours(GEMV) / GEMV.flops * GEMV.least_bytes / results.bandwidth
    yield Target(f"{GEMV.name} against bandwidth", 100 * share, 85, "%")
    slowdown = 4 * ours(GEMV) / ours(replace(GEMV, m=4))
    yield Target("Time of M = 4 against M = 1", slowdown, 1.3, at_most=True)

    per_thread = (square(4096, "f32", transpose, "mac2") for transpose in TRANSPOSES)
    worst = least(ours(case) / results.rate(case, CUBLAS) for case in per_thread)
    yield Target("mac2, 4096^3 f32, against cuBLAS: worst transpose", worst, 0.75)
    yield Target("Grouped, 64 rows an expert, against dense", against_plain(GROUPED), 0.85)
    yield Target("Batched against plain", against_plain(BATCHED), 0.97)
    yield Target("Column-major against plain", against_plain(COLUMN_MAJOR), 0.97)


def quantized_targets(results: Results) -> Iterator[Target]:
    def against_dense(variant: str, rows: int) -> float:
        case = quantized(variant, rows)
        return results.rate(case, OURS) / results.rate(case.plain, OURS)

    def worst_against_mlx(rows: int) -> float:
        variants = ("affine4", "affine8", "mxfp4")
        return least(against_mlx(results, quantized(each, rows), "balanced") for each in variants)

    yield Target("M = 1, MLX's 4- and 8-bit formats, against MLX: worst", worst_against_mlx(1), 1.0)
    for variant in FOUR_BIT_VARIANTS:
        yield Target(f"M = 1, {variant}, against our f16", against_dense(variant, 1), 2.5)
    yield Target("M = 1, 2:4, against our f16", against_dense("2:4", 1), 1.5)
    one, eight = (results.rate(quantized("affine4", rows), OURS) for rows in (1, 8))
    yield Target("Time of M = 8 against M = 1, affine4", 8 * one / eight, 2.5, at_most=True)
    worst = least(
        against_dense(variant, 512) for variant in (*FOUR_BIT_VARIANTS, "affine8", "q8_0")
    )
    yield Target("M = 512, 4- and 8-bit, against our f16: worst", worst, 0.9)
    yield Target("M = 512, MLX's formats, against MLX: worst", worst_against_mlx(512), 1.0)


def work_ratio(counted: Json, name: str) -> float:
    ours, theirs = (sum(counted[owner][key] for key in COUNTS[name]) for owner in (OURS, MLX))
    return float(ours / theirs)


def work_targets(work: Json) -> Iterator[Target]:
    for name in COUNTS:
        worst = max(
            (work_ratio(counted, name) for counted in work.get("tiles", [])), default=math.nan
        )
        yield Target(f"Counted {name} against MLX, worst tile", worst, 1, at_most=True)
    ratio = work.get("weightBytesRatio", math.nan)
    yield Target("Counted 4-bit weight bytes, M = 8 against M = 1", ratio, 1, at_most=True)
