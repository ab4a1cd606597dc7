"""Draws configs of attention and calls of their kernels at random, and checks each with mcemm-run.

With --opencl it draws the OpenCL targets, and runs them on PoCL.
"""

import functools
import json
import os
import re
import sys

import seeded
from properties import ON_POCL, ON_STAND_IN, OPENCL_TARGETS, by_unit, one_of, sometimes

TARGETS = {
    "apple7": ["matrix", "matrix", "thread"],
    "apple9": ["matrix", "dot"],
    "apple10": ["tensor", "tensor", "matrix"],
    "mac2": ["thread"],
    "sm_80": ["mma_sync", "mma_sync", "thread", "dot"],
    "sm_90": ["wgmma", "wgmma", "mma_sync"],
    **{name: ["thread"] for name in OPENCL_TARGETS},
}
# The side of each unit's fragments.
SIDES = {"matrix": 8, "tensor": 16, "mma_sync": 16, "wgmma": 16}
OTHER_SIDES = {("wgmma", "threadM"): 64, ("dot", "threadM"): 1, ("dot", "threadN"): 32}
CALLS_PER_KERNEL = 3
# The CPU device does about this many multiply-adds in a tenth of a second.
MAX_WORK = 1 << 22


def head_size(rng, kernel):
    if kernel["cache"] in (None, "fp8_e4m3", "fp8_e5m2"):
        return rng.choice([8, 16, 24, 40, 64, 64, 72, 80, 96, 128, 128, 192, 256, 512, 576])
    return rng.choice([32, 64, 64, 96, 128, 256, 576])


def times(key, *counts):
    return lambda rng, kernel: kernel[key] * rng.choice(counts)


def draw_warp_side(key, *counts):
    def draw(rng, kernel):
        least = OTHER_SIDES.get((kernel["unit"], key), SIDES.get(kernel["unit"]))
        return (least or kernel[key]) * rng.choice(counts)

    return draw


# Each row draws one key, and sees the rows above it. None leaves the key out.
MEANING = {
    "op": one_of("attention"),
    "dtype": one_of("f16", "f16", "bf16", "f32"),
    "cache": sometimes(0.3, one_of("q8_0", "q4_0", "fp8_e4m3", "q5_1", "iq4_nl", "fp8_e5m2")),
    "headDim": head_size,
    "headDimV": sometimes(0.25, head_size),
    "scale": one_of(None, None, None, True, 0.25, -0.125, 0),
    "causal": one_of(None, True, True, "top_left"),
    "window": sometimes(0.3, one_of(1, 2, 7, 32, 45, 2**30)),
    "mask": sometimes(0.3, one_of("bool", "additive")),
    "softcap": sometimes(0.15, one_of(1.5, 30)),
    "sinks": sometimes(0.25, one_of(True)),
    "lse": sometimes(0.25, one_of(True)),
    "lengths": sometimes(0.2, one_of(True)),
    "pageSize": sometimes(0.3, one_of(1, 4, 16, 64)),
    "align": sometimes(0.7, one_of(4, 16, 16, 16, 64)),
    "keySlices": sometimes(0.3, one_of(1, 2, 3, 20, 256)),
    "cores": sometimes(0.3, one_of(1, 2, 3, 80)),
}
SCHEDULE = {
    "unit": lambda rng, kernel: rng.choice(TARGETS[kernel["target"]]),
    "threadM": by_unit(thread=[1, 2, 3]),
    "threadN": by_unit(thread=[1, 2, 4]),
    "warpM": draw_warp_side("threadM", 1, 1, 2),
    "warpN": draw_warp_side("threadN", 1, 2, 4),
    "tileM": times("warpM", 1, 2, 3),
    "tileN": times("warpN", 1, 1, 2, 4),
    "stages": lambda rng, kernel: 0 if kernel["unit"] == "dot" else rng.choice([0, 1, 1, 2, 3]),
    "padding": one_of(0, 0, 4, 16),
    "prefetch": one_of(False, True),
}
# The share of a schedule's keys that a config gives. The rest are chosen.
GIVEN = [1, 0.5, 0, 0]


def draw_config(rng, target):
    kernel = {"target": target}
    for key, draw in (MEANING | SCHEDULE).items():
        kernel[key] = draw(rng, kernel)
    share = rng.choice(GIVEN)
    kept = [*MEANING, *(key for key in SCHEDULE if rng.random() < share)]
    keys = {key: kernel[key] for key in kept if kernel[key] is not None}
    return {"target": target, "kernels": [{"name": "attend"} | keys]}


def generate(rng, path, tally, is_opencl):
    """Draws until mcemm takes a config. It must take any that leaves the schedule open."""
    target = rng.choice([name for name in TARGETS if (name in OPENCL_TARGETS) == is_opencl])
    source = path.with_suffix(".cl" if is_opencl else ".cu" if "sm_" in target else ".metal")
    while True:
        config = draw_config(rng, target)
        path.write_text(json.dumps(config) + "\n")
        status, log = seeded.run("mcemm", path, "-o", source)
        if status == 0:
            return
        is_open = not SCHEDULE.keys() & config["kernels"][0].keys()
        if status != 1 or is_open or not re.search(r"\.json:1: error: .*\n.*in the kernel", log):
            raise seeded.Failure(log)
        tally["refused"] += 1


def draw_call(rng, config):
    sizes = {"batch": rng.choice([1, 1, 2, 3]), "kvHeads": rng.choice([1, 1, 2])}
    sizes["heads"] = sizes["kvHeads"] * rng.choice([1, 1, 2, 3, 4, 8])
    queries = rng.choice([1, 1, 1, 2, 5, 16, 33, 64, 65, rng.randint(0, 150)])
    keys = rng.choice([0, 1, 31, 32, 65, 129, queries, queries, rng.randint(1, 700)])
    each = sizes["batch"] * sizes["heads"] * (config["headDim"] + config["headDimV"])
    while each * max(queries, 8) * keys > MAX_WORK:
        queries, keys = (queries // 2, keys) if queries > keys else (queries, keys // 2)
    if "mask" in config:
        sizes |= {f"{axis}StrideMask": 0 for axis in ("batch", "head", "row") if rng.random() < 0.3}
    options = [f"--param={name}={value}" for name, value in sizes.items()]
    options += [f"--pad={rng.choice([0, 0, 1, 8])}", f"--offset={rng.choice([0, 1, 3])}"]
    return [
        *options,
        f"--seed={rng.randint(1, 999)}",
        f"--shape={queries}x{keys}x{config['headDim']}",
    ]


def trial(rng, stem, tally, is_opencl):
    generate(rng, stem.with_suffix(".json"), tally, is_opencl)
    # Unlike mcemm, this verifies the IR after each pass.
    log = seeded.must_pass("mcemm", stem.with_suffix(".json"), "--print=ir")
    ir = stem.with_suffix(".mlir")
    ir.write_text(log.partition("\n")[2])
    seeded.must_pass("mcemm-opt", ir, "--gemm-to-msl-pipeline", "-o", os.devnull)
    manifest = stem.with_suffix(".manifest.json")
    config = json.loads(manifest.read_text())["kernels"][0]["config"]
    for _ in range(CALLS_PER_KERNEL):
        options = draw_call(rng, config) + (ON_POCL if is_opencl else ON_STAND_IN)(rng, config)
        options += ["--device", "opencl" if is_opencl else "cpu"]
        log = seeded.must_pass("mcemm-run", manifest, "-j1", "--verbose", *options)
        if "undefined" in log:
            raise seeded.Failure(log + "Every result should have a bound.\n")
        tally["cases"] += log.count(" --data ")


if __name__ == "__main__":
    on_pocl = "--opencl" in sys.argv
    sys.argv = [word for word in sys.argv if word != "--opencl"]
    total = seeded.main(__doc__, functools.partial(trial, is_opencl=on_pocl))
    seeded.expect_share(total, "refused", 0, 1)
    seeded.expect_share(total, "cases", CALLS_PER_KERNEL, 2 * CALLS_PER_KERNEL)
