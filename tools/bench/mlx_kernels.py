"""MLX's dense kernels, instantiated from the headers of the installed package.

Each function gives every instance that MLX ships and that can compute the case, whichever Apple
GPU it is meant for. The benchmark takes the fastest.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import mlx_quantized
from cases import ELEMENT_BYTES, Case, ceil_div
from kernels import (
    SIZE_FIELDS,
    Json,
    Kernel,
    count_tiles,
    describe_dispatch,
    describe_product,
    describe_settings,
)
from mlx_source import (
    HEADERS,
    METAL_TYPES,
    add_constants,
    function_constants,
    make_kernel,
    spell,
    steel_source,
)


class Tile(NamedTuple):
    """A threadgroup's tile, and its SIMD-groups along M and N."""

    m: int
    n: int
    k: int
    groups_m: int
    groups_n: int

    @property
    def schedule(self) -> Json:
        """The same tile in mcemm's terms."""
        warp = {"warpM": self.m // self.groups_m, "warpN": self.n // self.groups_n}
        return {"tileM": self.m, "tileN": self.n, "tileK": self.k, **warp}

    def __str__(self) -> str:
        return describe_settings(self.schedule)


TILES = [
    Tile(64, 64, 16, 2, 2),
    Tile(64, 64, 16, 1, 2),
    Tile(64, 32, 32, 2, 2),
    Tile(32, 64, 16, 1, 2),
    Tile(32, 32, 16, 2, 2),
    Tile(64, 32, 8, 4, 1),
]
# SIMD-groups, lanes and elements a thread, each along the matrix's rows and then its columns.
GEMV_BLOCKS = [(4, 1, 1, 32, 1, 4), (4, 1, 1, 32, 4, 4), (8, 1, 1, 32, 4, 4), (1, 1, 8, 4, 4, 4)]
GEMV_T_BLOCKS = [(1, 2, 8, 4, 4, 4), (1, 4, 8, 4, 4, 4), (1, 16, 8, 4, 4, 4), (1, 16, 4, 8, 4, 4)]


def _transposes(case: Case) -> list[bool]:
    return [letter == "t" for letter in case.transpose]


def _tile_counts(tile: Tile) -> dict[str, str]:
    return {"tilesN": count_tiles("N", tile.n), "tilesM": count_tiles("M", tile.m)}


def steel(case: Case, tile: Tile) -> Kernel:
    aligned = {200: case.m % tile.m == 0, 201: case.n % tile.n == 0, 202: case.k % tile.k == 0}
    arguments = spell(METAL_TYPES[case.dtype], *tile, *_transposes(case), "float")
    source = function_constants({10: False, 100: False, 110: False, **aligned})
    source += steel_source(["steel/gemm/kernels/steel_gemm_fused.h"], f'"steel", gemm, {arguments}')
    batch_strides: dict[str, str] = {}
    for matrix in "ABD":  # Each has 64 bits.
        stride = case.batch_stride(matrix) if case.batch > 1 else 0
        batch_strides |= {f"stride{matrix}": str(stride), f"stride{matrix}High": "0"}
    fields = SIZE_FIELDS | _tile_counts(tile) | batch_strides
    fields |= {"swizzleLog": "0", "steps": f"K / {tile.k}", "batchRank": "1", "tailPadding": "0"}
    dispatch = describe_dispatch(
        "steel",
        "A B D D params params params params",
        [*_tile_counts(tile).values(), str(case.batch)],
        (32, tile.groups_n, tile.groups_m),
    )
    manifest = describe_product(case, [dispatch], fields)
    unit = case.align // ELEMENT_BYTES[case.dtype]
    manifest["requires"] += [f"stride{matrix} % {unit} == 0" for matrix in "ABD"]
    return make_kernel(str(tile), source, manifest)


def split_k(case: Case) -> Iterator[Kernel]:
    """Nothing unless MLX splits K for this case on its largest GPUs."""
    m, n, k = case.m, case.n, case.k
    if ceil_div(m, 16) * ceil_div(n, 16) > 2048 or k < max(m, n, 128):
        return
    tile = Tile(16 if m < 40 else 32, 16 if n < 40 else 32, 16, 2, 2)
    wanted = k // 16 // (ceil_div(m, 32) * ceil_div(n, 32))
    parts = min(1 << (max(wanted, 2) - 1).bit_length(), 32)
    steps = k // tile.k // parts

    element = METAL_TYPES[case.dtype]
    aligned = (m % tile.m == 0 and n % tile.n == 0, k % tile.k == 0)
    arguments = spell(element, "float", *tile, *_transposes(case), *aligned)
    source = steel_source(
        ["steel/gemm/kernels/steel_gemm_splitk.h"],
        f'"slices", gemm_splitk, {arguments}',
        f'"sum", gemm_splitk_accum, float, {element}',
    )
    fields = SIZE_FIELDS | _tile_counts(tile)
    fields |= {"parts": str(parts), "partStride": "M * ldd", "partK": str(steps * tile.k)}
    fields |= {"swizzleLog": "0", "steps": str(steps)}
    # The sum has no bounds check, so its threadgroups must cover D exactly.
    width, height = math.gcd(n, 32), math.gcd(m, 32)
    dispatches = [
        describe_dispatch(
            "slices", "A B partials params", [*_tile_counts(tile).values(), "parts"], (32, 2, 2)
        ),
        describe_dispatch(
            "sum",
            "partials D count stride pitch",
            [f"N / {width}", f"M / {height}"],
            (width, height),
        ),
    ]
    kernel = make_kernel(
        f"{tile} splitK={parts}", source, describe_product(case, dispatches, fields)
    )
    pitch = case.leading_dimension("D")
    kernel.manifest["requires"] += [
        f"partK % {tile.k} == 0",
        f"partStride % {math.gcd(pitch, 4)} == 0",
    ]
    add_constants(kernel, count=parts, stride=m * pitch, pitch=pitch)
    partials = {"name": "partials", "type": "f32", "access": "scratch", "align": 16}
    layout = {"shape": ["parts * partStride"], "strides": ["1"], "bytes": "parts * partStride * 4"}
    kernel.manifest["buffers"].append(partials | layout)
    yield kernel


def _gemv_source(case: Case, call: str) -> str:
    """A kernel that hands our parameter struct's fields to one of MLX's GEMV routines.

    MLX's own entry points take each size in a buffer of its own, where a manifest's promise that
    rows are aligned would not reach it.
    """
    return f"""{function_constants({0: False, 1: False})}#include "{HEADERS}/gemv.h"
using Element = {METAL_TYPES[case.dtype]};
struct Sizes {{ int M, N, K, lda, ldb, ldd; }};
constant float one = 1.0f;
kernel void rows(const device Element *A [[buffer(0)]], const device Element *B [[buffer(1)]],
                 device Element *D [[buffer(2)]], constant Sizes &sizes [[buffer(3)]],
                 uint3 group [[threadgroup_position_in_grid]],
                 uint3 groups [[threadgroups_per_grid]],
                 uint3 position [[thread_position_in_threadgroup]],
                 uint warp [[simdgroup_index_in_threadgroup]],
                 uint lane [[thread_index_in_simdgroup]]) {{
  {call};
}}
"""


def gemv(case: Case) -> Iterator[Kernel]:
    by_rows = case.transpose[1] == "t"
    for block in GEMV_BLOCKS if by_rows else GEMV_T_BLOCKS:
        routine = "GEMVKernel" if by_rows else "GEMVTKernel"
        call = (
            f"{routine}<Element, {spell(*block, False)}>::run(B, A, nullptr, D, sizes.K, "
            "sizes.N, sizes.ldb, one, one, sizes.M, nullptr, group, position, warp, lane)"
        )
        outputs = math.prod(block[0::2] if by_rows else block[1::2])
        threads = (32, block[1], block[0])
        dispatch = describe_dispatch("rows", "A B D params", [count_tiles("N", outputs)], threads)
        label = "gemv " + "x".join(map(str, block))
        manifest = describe_product(case, [dispatch])
        if not by_rows and case.n % 4 == 0:  # The last thread starts at column N - 4.
            manifest["requires"].append("N % 4 == 0")
        yield make_kernel(label, _gemv_source(case, call), manifest)


def gemv_wide(case: Case) -> Iterator[Kernel]:
    """MLX's kernel for 2 to 15 rows of 16-bit numbers, which it takes five at a time."""
    passes = ceil_div(case.m, 5)
    suits = case.transpose == "nt" and ELEMENT_BYTES[case.dtype] == 2 and case.align >= 8
    if not (suits and case.m > 1 and passes <= 3 and case.leading_dimension("D") == case.n):
        return
    rows = ceil_div(case.m, passes)
    for lanes in (16, 32):
        call = (
            f"GemvWide<Element, {rows}, {lanes}>::run(B, A, nullptr, D, sizes.K, sizes.N, sizes.M, "
            "sizes.ldb, sizes.lda, 1.0f, 0.0f, 0, 0, group, groups, warp, lane)"
        )
        grid = [str(passes), count_tiles("N", 4)]
        dispatch = describe_dispatch("rows", "A B D params", grid, (32, lanes // 8))
        manifest = describe_product(case, [dispatch])
        yield make_kernel(f"gemv_wide {rows}x{lanes}", _gemv_source(case, call), manifest)


def contenders(case: Case) -> list[Kernel]:
    """None for a case that these kernels cannot compute, such as one with an activation."""
    if case.weights in mlx_quantized.FAMILIES and case.batch == case.experts == 1:
        return list(mlx_quantized.contenders(case))
    if case.variant or case.experts > 1 or case.dtype not in METAL_TYPES:
        return []
    if case.batch > 1 or case.dtype == "complex64":
        return [steel(case, tile) for tile in TILES]
    if case.m == 1 and case.transpose[0] == "n":
        return list(gemv(case))
    return [*(steel(case, tile) for tile in TILES), *split_k(case), *gemv_wide(case)]
