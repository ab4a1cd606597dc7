"""Draws configs and calls of their kernels at random, and checks each call with mcemm-run.

To cover a new config key, add a row to MEANING or SCHEDULE; for a new way of calling, to CALL.
"""

import json
import re

import seeded

TARGETS = ["apple7", "apple9"]
# The CPU device does about this many multiply-adds in a tenth of a second.
MAX_WORK = 1 << 22
CALLS_PER_KERNEL = 4


def one_of(*values):
    return lambda rng, _: rng.choice(values)


def sometimes(chance, draw):
    return lambda rng, known: draw(rng, known) if rng.random() < chance else None


def is_dot(kernel):
    return kernel["unit"] == "dot"


def is_staged(kernel):
    return not is_dot(kernel) and kernel["stages"] > 0


def by_unit(matrix, dot):
    return lambda rng, kernel: rng.choice(dot if is_dot(kernel) else matrix)


def warps_of(warp, matrix, dot):
    return lambda rng, kernel: kernel[warp] * by_unit(matrix, dot)(rng, kernel)


def if_staged(otherwise, *values):
    return lambda rng, kernel: rng.choice(values) if is_staged(kernel) else otherwise


FIXED_SIZE = one_of(0, 1, 1, 2, 3, 7, 8, 16, 24, 33, 48, 64, 64, 96, 100, 128, 256)
HINT = one_of(1, 2, 5, 16, 100, 4096, 50257)

# Each row draws one key, and sees the rows above it. None leaves the key out.
MEANING = {
    "dtype": one_of("f16", "bf16", "f32"),
    "transpose": one_of("nn", "nt", "tn", "tt"),
    "alpha": one_of(False, False, True, -0.5, 2),
    "beta": one_of(False, False, True, True, 1, -2),
    "bias": one_of(False, True),
    "activation": one_of(
        *["none"] * 7, "relu", "relu", "gelu", "gelu_erf", "silu", "sigmoid", "tanh"
    ),
    "M": sometimes(0.3, FIXED_SIZE),
    "N": sometimes(0.3, FIXED_SIZE),
    "K": sometimes(0.3, FIXED_SIZE),
    "align": sometimes(0.5, one_of(4, 8, 16, 16, 64)),
    "splitK": sometimes(0.3, one_of(2, 3, 4, 7, "auto")),
    "hintM": sometimes(0.2, HINT),
    "hintN": sometimes(0.2, HINT),
    "hintK": sometimes(0.2, HINT),
}
SCHEDULE = {
    "unit": one_of("matrix", "matrix", "dot"),
    "warpM": by_unit([8, 16, 24, 32, 40], [1, 1, 2, 3, 4, 8]),
    "warpN": by_unit([8, 16, 24, 32, 40], [1, 2, 4, 4, 8, 16, 32, 64]),
    "warpK": by_unit([8, 16, 24, 32, 40], [32, 64, 96, 128, 256]),
    "tileM": warps_of("warpM", [1, 2, 2, 3], [1, 1, 2]),
    "tileN": warps_of("warpN", [1, 2, 2, 3], [1, 2, 3]),
    "tileK": warps_of("warpK", [1], [1, 1, 2, 3]),
    "stages": by_unit([0, 0, 1, 1, 2, 2, 3, 4], [0]),
    "padding": if_staged(0, 0, 4, 8, 12, 16, 32),
    "prefetch": if_staged(False, False, True),
    "swizzle": one_of(1, 1, 1, 2, 3, 4, 8),
}
# The share of a schedule's keys that a config gives. The rest are chosen.
GIVEN = [1, 1, 1, 0.5, 0]
# The share of configs that fix M, N and K together, which changes a kernel's interface.
ALL_FIXED = 0.15


def scalar(name, *values):
    return lambda rng, config: (
        ["--param", f"{name}={rng.choice(values)}"] if config.get(name) is True else []
    )


def flag(name, *values):
    return lambda rng, _: [name, str(rng.choice(values))]


def alias(rng, config):
    return ["--alias"] if config.get("beta") and rng.random() < 0.4 else []


# Each row draws options of mcemm-run, given the kernel's resolved config.
CALL = [
    flag("--pad", 0, 0, 1, 3, 8),
    flag("--offset", 0, 1, 3),
    flag("--seed", *range(1, 1000)),
    flag("--device-option", "order=forward", "order=reversed", "order=shuffled"),
    scalar("alpha", 1, 0, -1, 0.5, 3),
    scalar("beta", 0, 0, 1, -1, 0.25),
    alias,
]


def draw_kernel(rng):
    kernel = {}
    for key, draw in (MEANING | SCHEDULE).items():
        kernel[key] = draw(rng, kernel)
    if rng.random() < ALL_FIXED:
        kernel |= {size: FIXED_SIZE(rng, kernel) for size in "MNK"}
    share = rng.choice(GIVEN)
    return {
        key: value
        for key, value in kernel.items()
        if value is not None and (key in MEANING or rng.random() < share)
    }


def draw_size(rng, tile, most_tiles):
    """Faults gather at 0, at 1 and next to the multiples of a tile."""
    kind = rng.random()
    if kind < 0.15:
        return rng.choice([0, 1, 1, 2, 7])
    whole = tile * rng.randint(1, most_tiles)
    return max(whole + rng.choice([-1, 0, 0, 1]), 1) if kind < 0.6 else rng.randint(1, whole + tile)


def draw_shape(rng, config):
    most_tiles = {"M": 2 + config["swizzle"] // 2, "N": 3, "K": 2 + config["stages"]}
    most_tiles["K"] += min(config["splitK"], 8)
    shape = {d: config.get(d, draw_size(rng, config["tile" + d], most_tiles[d])) for d in "MNK"}
    free = [d for d in "MNK" if d not in config]
    while free and shape["M"] * shape["N"] * shape["K"] > MAX_WORK:
        shape[max(free, key=shape.get)] //= 2
    return "x".join(map(str, shape.values()))


def draw_config(rng):
    return {"target": rng.choice(TARGETS), "kernels": [{"name": "product"} | draw_kernel(rng)]}


def generate(rng, path, tally):
    """Draws until mcemm takes a config. It may refuse one only with a value that would work."""
    while True:
        path.write_text(json.dumps(draw_config(rng)) + "\n")
        status, log = seeded.run("mcemm", path, "-o", path.with_suffix(".metal"))
        if status == 0:
            return
        if status != 1 or not re.search(r"\.json:1: error: .* would work", log):
            raise seeded.Failure(log)
        tally["refused"] += 1


def trial(rng, stem, tally):
    generate(rng, stem.with_suffix(".json"), tally)
    manifest = stem.with_suffix(".manifest.json")
    config = json.loads(manifest.read_text())["kernels"][0]["config"]
    # With all sizes fixed, calls differ only in their data and pointers.
    for _ in range(2 if all(size in config for size in "MNK") else CALLS_PER_KERNEL):
        options = [word for draw in CALL for word in draw(rng, config)]
        options += ["--shape", draw_shape(rng, config)]
        log = seeded.must_pass("mcemm-run", manifest, "-j1", "--verbose", *options)
        if config["activation"] in ("none", "relu") and "integers: within" in log:
            raise seeded.Failure(log + "Integer data should give an exact result.\n")
        tally["cases"] += log.count(" --data ")


if __name__ == "__main__":
    total = seeded.main(__doc__, trial)
    seeded.expect_share(total, "refused", 0, 0.5)
    seeded.expect_share(total, "cases", CALLS_PER_KERNEL, 2 * CALLS_PER_KERNEL)
