"""Draws configs and calls of their kernels at random, and checks each call with mcemm-run.

To cover a new config key, add a row to MEANING or SCHEDULE; for a new way of calling, to CALL.
With --opencl it draws the OpenCL targets, and runs them on PoCL.
"""

import functools
import json
import re
import sys

import seeded

# The units of each target, the usual ones more than once.
TARGETS = {
    "apple7": ["matrix", "matrix", "matrix", "dot", "dot", "thread"],
    "apple9": ["matrix", "matrix", "dot"],
    "apple10": ["tensor", "tensor", "tensor", "matrix", "dot"],
    "mac2": ["thread", "thread", "dot"],
    "opencl": ["thread", "thread", "dot"],
    "opencl_cpu": ["vector"],
}
OPENCL_TARGETS = ["opencl", "opencl_cpu"]
# The CPU device does about this many multiply-adds in a tenth of a second.
MAX_WORK = 1 << 22
CALLS_PER_KERNEL = 4


def one_of(*values):
    return lambda rng, _: rng.choice(values)


def sometimes(chance, draw):
    return lambda rng, known: draw(rng, known) if rng.random() < chance else None


def only_if(holds, draw):
    return lambda rng, known: draw(rng, known) if holds(known) else None


def is_real(kernel):
    return kernel["dtype"] in FLOATS


def has_real_result(kernel):
    return (kernel["dtypeD"] or kernel["dtype"]) in [*FLOATS, "f64"]


def draw_dtype(rng, kernel):
    doubles = ["f64", "f64", "complex128"] if kernel["target"] in OPENCL_TARGETS else []
    return rng.choice([*FLOATS, *FLOATS, "i8", "complex64", *doubles])


def draw_epilogue(rng, kernel):
    op = "arith.subf %up, %x" if kernel["gated"] and rng.random() < 0.7 else "math.absf %x"
    return f"%y = {op} : " + ("f64" if kernel["dtype"] == "f64" else "f32")


def has_experts(kernel):
    return kernel.get("grouped") or kernel.get("routed")


def draw_bias(rng, kernel):
    return rng.choice(
        [None, None, None, True, True, "row", *["expert"] * 4 * bool(has_experts(kernel))]
    )


def lacks(*keys):
    return lambda kernel: not any(kernel[key] for key in keys)


def draw_transpose(rng, kernel):
    a, b = rng.choices("ntc" if kernel["dtype"].startswith("complex") else "nt", k=2)
    a = "n" if kernel["encodingA"] or has_experts(kernel) else a
    return a + ("t" if kernel["weights"] else b)


def can_normalize(kernel):
    is_by_rows = kernel["transpose"][0] == "n" and not kernel["layout"]
    reads_a = kernel["alpha"] is not True and kernel["alpha"] != 0
    return kernel["dtype"] in FLOATS and is_by_rows and reads_a and not kernel["encodingA"]


def is_affine(kernel):
    return kernel["weights"] == "mlx_affine"


def has_fp8(kernel):
    return kernel["weights"] in FP8 or kernel["encodingA"]


def is_encoded(kernel):
    return kernel.get("weights") not in (None, "dense") or kernel.get("encodingA") in FP8


def in_whole_blocks(kernel, size):
    """The least K from `size` on that the kernel's weights allow."""
    block = kernel.get("groupSize") or BLOCK_LENGTHS.get(kernel.get("weights"), 1)
    return size + -size % block


def by_unit(**choices):
    return lambda rng, kernel: rng.choice(choices.get(kernel["unit"], [None]))


def times(key, draw):
    return lambda rng, kernel: kernel[key] * draw(rng, kernel)


def if_staged(otherwise, *values):
    return lambda rng, kernel: rng.choice(values) if kernel["stages"] else otherwise


def warp_side(micro_tile, **choices):
    """The thread unit's choices count micro-tiles."""
    return lambda rng, kernel: (kernel[micro_tile] or 1) * by_unit(**choices)(rng, kernel)


FLOATS = ["f16", "bf16", "f32"]
FP8 = ["fp8_e4m3", "fp8_e5m2"]
BLOCK_LENGTHS = {"sparse_2_4": 8, "mlx_nvfp4": 16} | dict.fromkeys(FP8, 1)
BLOCK_LENGTHS |= dict.fromkeys(["mlx_affine", "mlx_mxfp4", "mlx_mxfp8", "gguf_mxfp4"], 32)
BLOCK_LENGTHS |= dict.fromkeys(["q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "iq4_nl"], 32)
BLOCK_LENGTHS |= dict.fromkeys(["q2_k", "q3_k", "q4_k", "q5_k", "q6_k", "iq4_xs"], 256)
FIXED_SIZE = one_of(0, 1, 1, 2, 3, 7, 8, 16, 24, 33, 48, 64, 64, 96, 100, 128, 256)
HINT = one_of(1, 2, 5, 16, 100, 4096, 50257)
FACTOR = one_of(*[None] * 5, True, True, True, 0, 1, -2, "row", "column", "both")
EXACT_ACTIVATIONS = ["none", "relu"]
ACTIVATIONS = ["relu", "relu", "gelu", "gelu_erf", "silu", "sigmoid", "tanh", "leaky_relu"]
SIDES = [8, 16, 24, 32, 40]
DEPTH = by_unit(
    matrix=SIDES,
    tensor=[16, 32],
    thread=[4, 8, 12],
    vector=[1, 5, 8, 16, 24],
    dot=[32, 64, 96, 128, 256],
)
ENCODED_DEPTH = by_unit(
    matrix=[*SIDES, 64], tensor=[16, 32], thread=[8, 16], vector=[8, 24, 32], dot=[256, 512, 1024]
)

# Each row draws one key, and sees the rows above it. None leaves the key out.
MEANING = {
    "dtype": draw_dtype,
    "dtypeB": only_if(is_real, sometimes(0.2, one_of(*FLOATS))),
    "dtypeD": only_if(lambda k: k["dtype"] in [*FLOATS, "i8"], sometimes(0.3, one_of(*FLOATS))),
    "weights": only_if(is_real, sometimes(0.4, one_of("mlx_affine", *BLOCK_LENGTHS))),
    "bits": only_if(is_affine, one_of(2, 3, 4, 5, 6, 8)),
    "groupSize": only_if(is_affine, one_of(32, 64, 128)),
    "encodingA": only_if(is_real, sometimes(0.06, one_of(*FP8))),
    "scaleBlockK": only_if(has_fp8, sometimes(0.6, one_of(16, 32, 128))),
    "scaleBlockM": only_if(lambda k: k["encodingA"] and k["scaleBlockK"], one_of(1, 1, 4)),
    "scaleBlockN": only_if(lambda k: k["weights"] in FP8 and k["scaleBlockK"], one_of(1, 8, 128)),
    "batched": sometimes(0.2, one_of(True)),
    "grouped": only_if(lacks("batched"), sometimes(0.15, one_of(True))),
    "routed": only_if(lacks("batched", "grouped", "encodingA"), sometimes(0.15, one_of(True))),
    "transpose": draw_transpose,
    "bufferOffsets": sometimes(0.15, one_of(True)),
    "gated": only_if(has_real_result, sometimes(0.15, one_of(True))),
    "layout": only_if(
        lacks("grouped", "routed", "gated", "weights", "encodingA"),
        sometimes(0.25, one_of("column")),
    ),
    "alpha": FACTOR,
    "rmsNorm": only_if(can_normalize, sometimes(0.3, one_of(True))),
    "epsilon": only_if(lambda k: k["rmsNorm"], one_of(None, 1e-5, 0.5)),
    "beta": only_if(lacks("gated"), FACTOR),
    "bias": draw_bias,
    "activation": only_if(has_real_result, sometimes(0.4, one_of(*ACTIVATIONS))),
    "slope": only_if(lambda k: k["activation"] == "leaky_relu", one_of(None, 0.25, -2)),
    "epilogue": only_if(has_real_result, sometimes(0.1, draw_epilogue)),
    "residual": sometimes(0.15, one_of(True)),
    "preactivation": sometimes(0.15, one_of(True)),
    "clampMin": only_if(has_real_result, sometimes(0.1, one_of(-6, 0))),
    "clampMax": only_if(has_real_result, sometimes(0.1, one_of(0.5, 20))),
    "encodingD": only_if(
        lambda k: (k["dtypeD"] or k["dtype"]) in FLOATS, sometimes(0.1, one_of(*FP8))
    ),
    "scaleD": only_if(lambda k: k["encodingD"], one_of(None, True, 0.25, 40)),
    "M": sometimes(0.3, FIXED_SIZE),
    "N": sometimes(0.3, FIXED_SIZE),
    "K": sometimes(0.3, FIXED_SIZE),
    "align": sometimes(0.5, one_of(4, 8, 16, 16, 64)),
    **dict.fromkeys(["alignA", "alignB", "alignD"], sometimes(0.1, one_of(1, 4, 16))),
    "splitK": sometimes(0.3, one_of(2, 3, 4, 7, "auto")),
    "hintM": sometimes(0.2, HINT),
    "hintN": sometimes(0.2, HINT),
    "hintK": sometimes(0.2, HINT),
    "cores": sometimes(0.1, one_of(1, 8, 80)),
    "batchInvariant": sometimes(0.1, one_of(True)),
    "ranges": sometimes(
        0.1, one_of([], [{"maxM": 2}, {"maxM": 20}], [{"maxResults": 900}, {"maxResults": 3000}])
    ),
}
SCHEDULE = {
    "unit": lambda rng, kernel: rng.choice(TARGETS[kernel["target"]]),
    "threadM": by_unit(thread=[1, 2, 3, 4, 8]),
    "threadN": by_unit(thread=[1, 2, 3, 4, 8]),
    "unroll": by_unit(thread=[1, 2, 4]),
    "relaxedPrecision": by_unit(tensor=[None, False]),
    "warpM": warp_side(
        "threadM",
        thread=[1, 3, 4, 8],
        vector=[1, 2, 3, 4, 6],
        matrix=SIDES,
        tensor=[16, 32],
        dot=[1, 1, 2, 3, 4, 8],
    ),
    "warpN": warp_side(
        "threadN",
        thread=[2, 4, 5, 8],
        vector=[4, 8, 12, 16, 32],
        matrix=SIDES,
        tensor=[16, 32, 48],
        dot=[1, 2, 4, 8, 32, 64],
    ),
    "warpK": lambda rng, kernel: (ENCODED_DEPTH if is_encoded(kernel) else DEPTH)(rng, kernel),
    "tileM": times("warpM", one_of(1, 1, 2, 2, 3)),
    "tileN": times("warpN", one_of(1, 1, 2, 2, 3)),
    "tileK": times(
        "warpK", by_unit(matrix=[1], tensor=[1], thread=[1], vector=[1], dot=[1, 1, 2, 3])
    ),
    "stages": by_unit(
        matrix=[0, 0, 1, 1, 2, 2, 3, 4], tensor=[0, 1, 2], thread=[0, 1, 2], vector=[1], dot=[0]
    ),
    "directB": only_if(
        lambda k: k["unit"] == "matrix" and k["stages"] and not k["weights"],
        one_of(False, False, True),
    ),
    "padding": if_staged(0, 0, 4, 8, 12, 16, 32),
    "prefetch": only_if(lambda k: k["unit"] != "vector", if_staged(False, False, True)),
    "swizzle": one_of(1, 1, 1, 2, 3, 4, 8),
}
# The share of a schedule's keys that a config gives. The rest are chosen.
GIVEN = [1, 1, 1, 0.5, 0]
# The share of configs that fix M, N and K together, which changes a kernel's interface.
ALL_FIXED = 0.15


def param(key, name, *values):
    """Sets the parameter `name` of a kernel whose `key` is true."""
    return lambda rng, config: (
        ["--param", f"{name}={rng.choice(values)}"] if config.get(key) is True else []
    )


def flag(name, *values):
    return lambda rng, _: [name, str(rng.choice(values))]


def alias(rng, config):
    return ["--alias"] if config.get("beta") and rng.random() < 0.4 else []


def shared_batches(rng, config):
    """The matrices of a batch of inputs may be one and the same, or overlap."""
    if not config.get("batched") or is_encoded(config) or rng.random() < 0.5:
        return []
    return ["--param", f"stride{rng.choice('AB')}={rng.choice([0, 0, 64])}"]


# Each row draws options of mcemm-run, given the kernel's resolved config.
CALL = [
    flag("--pad", 0, 0, 1, 3, 8),
    flag("--offset", 0, 1, 3),
    flag("--seed", *range(1, 1000)),
    param("alpha", "alpha", 1, 0, -1, 3),
    param("beta", "beta", 0, 0, 1, -1, 2),
    param("scaleD", "scaleD", 1, 0.125, -64),
    param("batched", "batch", 0, 1, 2, 2, 3),
    param("grouped", "groups", 1, 2, 5, 40),
    param("routed", "groups", 1, 2, 5, 40),
    param("routed", "topK", 0, 1, 2, 2, 3, 4),
    shared_batches,
    alias,
]
ON_STAND_IN = flag("--device-option", "order=forward", "order=reversed", "order=shuffled")
ON_POCL = flag("--device-option", "platform=Portable")


def can_skip_packing(kernel):
    return kernel["dtype"] in [*FLOATS, "f64"] and not kernel["encodingA"]


def draw_kernel(rng, target):
    kernel = {"target": target}
    for key, draw in (MEANING | SCHEDULE).items():
        kernel[key] = draw(rng, kernel)
    if rng.random() < ALL_FIXED:
        kernel |= {size: FIXED_SIZE(rng, kernel) for size in "MNK"}
    if kernel["K"]:
        kernel["K"] = in_whole_blocks(kernel, kernel["K"])
    share = rng.choice(GIVEN)
    # Another unit would unroll the dot unit's long steps, which takes PoCL minutes to compile.
    kept = ["unit"] if target == "opencl" and kernel["unit"] == "dot" else []
    if kernel["unit"] == "vector" and can_skip_packing(kernel) and rng.random() < 0.6:
        depth = 256 if is_encoded(kernel) else rng.choice([16, 48, 256])
        kernel |= {"stages": 0, "padding": 0, "tileK": depth, "warpK": depth}
        # Each sum in a block may be a whole vector.
        kernel |= {"warpM": rng.choice([1, 2, 3]), "warpN": 4, "tileM": 6, "tileN": 8}
        kept = ["unit", "stages"]
    return {
        key: value
        for key, value in kernel.items()
        if value is not None
        and (key in [*MEANING, *kept] or (key in SCHEDULE and rng.random() < share))
    }


def draw_size(rng, tile, most_tiles):
    """Faults gather at 0, at 1 and next to the multiples of a tile."""
    kind = rng.random()
    if kind < 0.15:
        return rng.choice([0, 1, 1, 2, 7])
    whole = tile * rng.randint(1, most_tiles)
    return max(whole + rng.choice([-1, 0, 0, 1]), 1) if kind < 0.6 else rng.randint(1, whole + tile)


def fit_depth(k, requires):
    """Encoded rows are dense, so their blocks and their alignment restrict K."""
    rules = [r.replace("/", "//") for r in requires if set(re.findall(r"[A-Za-z]\w*", r)) == {"K"}]
    while not all(eval(rule, {"K": k}) for rule in rules if "%" in rule):
        k += 1
    return k


def draw_shape(rng, config, requires, most_work=MAX_WORK):
    most_tiles = {"M": 2 + config["swizzle"] // 2, "N": 3, "K": 2 + config["stages"]}
    most_tiles["K"] += min(config["splitK"], 8)
    shape = {d: config.get(d, draw_size(rng, config["tile" + d], most_tiles[d])) for d in "MNK"}
    free = [d for d in "MNK" if d not in config]
    while free and shape["M"] * shape["N"] * shape["K"] > most_work:
        shape[max(free, key=shape.get)] //= 2
    shape["K"] = fit_depth(shape["K"], requires)
    return "x".join(map(str, shape.values()))


def draw_config(rng, is_opencl=False):
    target = rng.choice([name for name in TARGETS if (name in OPENCL_TARGETS) == is_opencl])
    return {"target": target, "kernels": [{"name": "product"} | draw_kernel(rng, target)]}


def compile_some(rng, draw, path, source, tally):
    """Draws until mcemm takes a config. It may refuse one only with a value that would work."""
    while True:
        path.write_text(json.dumps(draw(rng)) + "\n")
        status, log = seeded.run("mcemm", path, "-o", source)
        if status == 0:
            return
        if status != 1 or not re.search(r"\.json:1: error: .* would work", log):
            raise seeded.Failure(log)
        tally["refused"] += 1


def generate(rng, path, tally, is_opencl=False):
    source = path.with_suffix(".cl" if is_opencl else ".metal")
    compile_some(rng, lambda rng: draw_config(rng, is_opencl), path, source, tally)


def trial(rng, stem, tally, is_opencl):
    generate(rng, stem.with_suffix(".json"), tally, is_opencl)
    check_calls(rng, stem.with_suffix(".manifest.json"), tally, is_opencl)


def check_calls(rng, manifest, tally, is_opencl, calls=CALLS_PER_KERNEL):
    kernel = json.loads(manifest.read_text())["kernels"][0]
    config = kernel["config"]
    # With all sizes fixed, calls differ only in their data and pointers.
    for _ in range(2 if all(size in config for size in "MNK") else calls):
        options = [word for draw in CALL for word in draw(rng, config)]
        options += (ON_POCL if is_opencl else ON_STAND_IN)(rng, config)
        options += ["--device", "opencl" if is_opencl else "cpu"]
        options += ["--shape", draw_shape(rng, config, kernel.get("requires", []))]
        log = seeded.must_pass("mcemm-run", manifest, "-j1", "--verbose", *options)
        is_exact = config["activation"] in EXACT_ACTIVATIONS and not is_encoded(config)
        is_exact &= not config.get("rmsNorm")
        if is_exact and "integers: within" in log:
            raise seeded.Failure(log + "Integer data should give an exact result.\n")
        tally["cases"] += log.count(" --data ")


if __name__ == "__main__":
    on_pocl = "--opencl" in sys.argv
    sys.argv = [word for word in sys.argv if word != "--opencl"]
    total = seeded.main(__doc__, functools.partial(trial, is_opencl=on_pocl))
    seeded.expect_share(total, "refused", 0, 0.5)
    seeded.expect_share(total, "cases", CALLS_PER_KERNEL, 2 * CALLS_PER_KERNEL)
