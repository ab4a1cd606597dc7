"""MLX's kernels for its own quantized formats."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from cases import Case, ceil_div
from kernels import Kernel, count_tiles, describe_dispatch, describe_product
from mlx_source import (
    METAL_TYPES,
    add_constants,
    function_constants,
    make_kernel,
    spell,
    steel_source,
)

# For each format, the prefix of its kernels' names and their header.
FAMILIES = {"mlx_affine": ("affine", "quantized.h"), "mlx_mxfp4": ("fp", "fp_quantized.h")}
# The SIMD-groups along K, and the columns, in a threadgroup of the matrix kernel for a few rows.
MMA_BLOCKS = list(product((4, 8), (16, 32)))
# The kernels' last buffers describe batches, and are not read for a single product.
BATCH_BUFFERS = 8


def _instantiate(
    case: Case, name: str, arguments: Sequence[object], grid: Sequence[str], warps: int
) -> Kernel:
    prefix, header = FAMILIES[case.weights]
    bits, group = case.settings.get("bits", 4), case.settings.get("groupSize", 32)
    instance = (
        f'"quantized", {prefix}_{name}, {spell(METAL_TYPES[case.dtype], group, bits, *arguments)}'
    )
    source = function_constants(dict.fromkeys((200, 201, 202), True))
    source += Path(__file__).with_name("mlx_extras.h").read_text()
    source += steel_source(["quantized_utils.h", header], instance)

    parts = ["B", "B_scales", "B_biases"] if prefix == "affine" else ["B", "B_scales"]
    # Where the affine kernels take biases, two of the others take a scale that they do not read.
    unread = ["params"] * (prefix == "fp" and name in ("qmv_fast", "qmm_t"))
    # K comes first in the parameters, which lets them stand for it and carry its requirement.
    sizes = ["params", "columns"] + ["rows"] * (name != "qmv_fast")
    bindings = [*parts, *unread, "A", "D", *sizes, *["params"] * BATCH_BUFFERS]
    dispatch = describe_dispatch("quantized", " ".join(bindings), grid, (32, warps))
    manifest = describe_product(case, [dispatch], dict.fromkeys(("K", "M", "N", "lda", "ldd")))

    a, _, d = manifest["buffers"]
    scale_type = case.dtype if prefix == "affine" else "u8"
    layouts = [("u32", f"K * {bits} / 32"), *[(scale_type, f"K / {group}")] * 2]
    manifest["buffers"] = [a, d] + [
        a | {"name": part, "type": dtype, "shape": ["N", columns], "strides": [columns, "1"]}
        for part, (dtype, columns) in zip(parts, layouts, strict=False)
    ]
    manifest["requires"] = [f"K % {group} == 0"]
    del manifest["config"]
    sizes_in_label = [str(each) for each in arguments if not isinstance(each, bool)]
    kernel = make_kernel(f"{name} {'x'.join(sizes_in_label)}".strip(), source, manifest)
    add_constants(kernel, columns=case.n, rows=case.m)
    return kernel


def contenders(case: Case) -> Iterator[Kernel]:
    """MLX chooses among these by M and by GPU. All that suit the case run here."""
    if case.n % 32 or case.k % 512 or (case.dtype, case.transpose) != ("f16", "nt"):
        return
    if case.m <= 16:
        yield _instantiate(case, "qmv_fast", [False, False], ["M", "N / 8"], 2)
    if 1 < case.m <= 16:
        passes, lanes = ceil_div(case.m, 5), 8 if case.weights == "mlx_affine" else 16
        arguments = [ceil_div(case.m, passes), lanes, False]
        yield _instantiate(case, "qmv_wide", arguments, [str(passes), f"N / {64 // lanes}"], 2)
        for warps, columns in MMA_BLOCKS:
            arguments = [warps, columns, ceil_div(case.m, 8)]
            yield _instantiate(case, "qmv_mma", arguments, [f"N / {columns}"], warps)
    if case.m > 1:
        yield _instantiate(case, "qmm_t", [False, True, False], ["N / 32", count_tiles("M", 32)], 4)
