"""Draws configs as properties.py does, and functions as functions.py does, for NVIDIA's targets.

With --gpu they run on the GPU, where a process is slow to start and shapes may be larger. With
--assemble they do not run, but NVIDIA's compiler must take them.
"""

import json
import re
import sys

import functions
import properties
import seeded
from properties import FP8, by_unit, one_of, only_if, sometimes, times

UNITS = {
    "sm_80": ["mma_sync"] * 4 + ["dot", "thread"],
    "sm_90": ["wgmma"] * 8 + ["mma_sync", "dot"],
}
FUNCTION_SCHEDULES = [
    "",
    "schedule<tile = [64, 16, 32]>",
    "schedule<tile = [64, 32, 32], stages = 2, split_k = 2>",
    "schedule<unit = dot>",
]
# What the trials are meant to reach.
INSTRUCTIONS = {
    "wgmma": r'"wgmma\.mma_async',
    "mma": r'"mma\.',
    "sparse": r"(mma|mma_async)\.sp",
    "FP8": r"mma_async.*e[45]m",
    "strips": r"Hand out A",
}

# These take the place of rows of properties.py, so that most kernels reach the tensor cores.
MEANING = properties.MEANING | {
    "dtype": one_of(
        *["f16", "bf16"] * 5, "i8", "i8", "f32", "f32", "f64", "complex64", "complex128"
    ),
    "dtypeB": only_if(properties.is_real, sometimes(0.04, one_of(*properties.FLOATS))),
    "align": sometimes(0.7, one_of(4, 16, 16, 16, 64)),
    "relaxedPrecision": only_if(lambda k: k["dtype"] == "f32", sometimes(0.5, one_of(True))),
}
SCHEDULE = {
    "unit": lambda rng, kernel: rng.choice(UNITS[kernel["target"]]),
    "warpM": by_unit(wgmma=[64, 64, 128], mma_sync=[16, 32, 48, 64]),
    "warpN": by_unit(wgmma=[16, 32, 48, 64, 80, 128, 192], mma_sync=[16, 32, 48, 64]),
    "tileM": only_if(lambda k: k["warpM"], times("warpM", one_of(1, 2, 2, 3))),
    "tileN": only_if(lambda k: k["warpN"], times("warpN", by_unit(wgmma=[1], mma_sync=[1, 2, 3]))),
    "tileK": by_unit(wgmma=[32, 64, 64, 96, 128, 256], mma_sync=[16, 32, 64, 96, 128]),
    "stages": by_unit(wgmma=[1, 2, 3, 5], mma_sync=[1, 2, 3, 4], thread=[0, 1, 2]),
    "prefetch": by_unit(mma_sync=[False, True]),
    "swizzle": one_of(1, 2, 3, 8),
    "cluster": by_unit(wgmma=[1, 2]),
    "clusterAcross": by_unit(wgmma=[False, True]),
    "maxThreadgroups": by_unit(wgmma=[1, 2, 3, 4, 1000]),
    "directStore": by_unit(wgmma=[False, False, True]),
}
# Some draws keep to what the instructions for FP8 and for 2:4 take.
NATIVE = {"dtype": one_of("f16", "bf16"), "align": one_of(16), "alignB": one_of(None)}
AS_FP8 = NATIVE | dict.fromkeys(["weights", "encodingA"], one_of(*FP8))
AS_FP8 |= {
    "tileK": one_of(None, None, 32, 64, 128),
    "scaleBlockK": one_of(None, None, 32, 128, 256),
}
AS_SPARSE = NATIVE | {"weights": one_of("sparse_2_4"), "K": one_of(16, 64, 144, 384, 592)}
AS_SPARSE |= {"tileK": one_of(None), "gated": one_of(None)}
# And some to a few rows by strips of weights.
AS_STRIPS = NATIVE | dict.fromkeys(SCHEDULE, one_of(None)) | {"layout": one_of(None)}
AS_STRIPS |= {
    "weights": one_of("mlx_affine", "mlx_affine", "q4_k", "mlx_nvfp4", "q5_0", "q2_k", "q6_k"),
    "transpose": one_of("nt"),
    "hintM": one_of(3, 7, 16),
    "hintN": one_of(1024, 6144, 14336, 128256),
    "hintK": one_of(768, 1280, 4096),
}


def draw_config(rng):
    kernel = {"target": rng.choice(["sm_80", "sm_90", "sm_90"])}
    for key, draw in (
        MEANING | SCHEDULE | rng.choice([{}] * 6 + [AS_FP8, AS_SPARSE, AS_STRIPS])
    ).items():
        kernel[key] = draw(rng, kernel)
    # The warpgroups share out the columns of a column-major product, and the rows of a sparse B.
    if kernel["layout"] or (kernel["weights"] == "sparse_2_4" and rng.random() < 0.7):
        for side in "tile", "warp":
            kernel[side + "M"], kernel[side + "N"] = kernel[side + "N"], kernel[side + "M"]
    if rng.random() < properties.ALL_FIXED:
        kernel |= {size: properties.FIXED_SIZE(rng, kernel) for size in "MNK"}
    kernel["K"] = kernel["K"] and properties.in_whole_blocks(kernel, kernel["K"])
    share, target = rng.choice(properties.GIVEN), kernel.pop("target")
    keys = {
        key: value
        for key, value in kernel.items()
        if value is not None and (key not in SCHEDULE or rng.random() < share)
    }
    return {"target": target, "kernels": [{"name": "product"} | keys]}


def check_on_gpu(rng, manifest, tally):
    """One call, whose shapes take the grid through several waves."""
    kernel = json.loads(manifest.read_text())["kernels"][0]
    config, requires = kernel["config"], kernel.get("requires", [])
    large = config | {"tileM": 900, "tileN": 700, "tileK": 130, "swizzle": 1, "stages": 2}
    shapes = [properties.draw_shape(rng, config, requires) for _ in range(4)]
    shapes.append(properties.draw_shape(rng, large, requires, most_work=1 << 27))
    options = [word for draw in properties.CALL for word in draw(rng, config)]
    options += ["--device", "cuda", "--shape", ",".join(shapes)]
    log = seeded.must_pass("mcemm-run", manifest, "-j1", "--verbose", *options)
    tally["cases"] += log.count(" --data ")


def trial(rng, stem, tally):
    source, manifest = stem.with_suffix(".cu"), stem.with_suffix(".manifest.json")
    function = functions.Function(rng) if rng.random() < 0.15 else None
    if function:
        path = stem.with_suffix(".mlir")
        path.write_text(function.draw())
        seeded.must_pass("mcemm", path, "--target", rng.choice(list(UNITS)), "-o", source)
    else:
        properties.compile_some(rng, draw_config, stem.with_suffix(".json"), source, tally)
    if "--assemble" in modes:
        seeded.must_pass("mcemm-run", source, "--device=cuda", "--prepare", stem)
    elif function:
        device = "cuda" if "--gpu" in modes else "cpu"
        functions.check_call(rng, function, manifest, tally, "--device", device)
    elif "--gpu" in modes:
        check_on_gpu(rng, manifest, tally)
    else:
        properties.check_calls(rng, manifest, tally, is_opencl=False, calls=3)
    text = source.read_text()
    tally.update(name for name, pattern in INSTRUCTIONS.items() if re.search(pattern, text))


if __name__ == "__main__":
    modes = {"--gpu", "--assemble"}.intersection(sys.argv)
    sys.argv = [word for word in sys.argv if word not in modes]
    functions.SCHEDULES = FUNCTION_SCHEDULES
    total = seeded.main(__doc__, trial)
    for name in INSTRUCTIONS if total["trials"] >= 200 else ():
        seeded.expect_share(total, name, 0.01, 1)
