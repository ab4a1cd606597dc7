"""Draws one normalized row by encoded weights, which few of the draws of properties.py are.

Most of these kernels normalize the row into threadgroup memory. Some calls pass the 16 KiB that
they keep for it.
"""

import json

import properties
import seeded
from properties import BLOCK_LENGTHS, FLOATS, one_of, only_if, sometimes

TARGETS = ["apple7", "apple9", "apple10", "sm_80", "sm_90"]
STAGED_BYTES = 16384
CALLS_PER_KERNEL = 3


def draw_depth(rng, kernel):
    most = STAGED_BYTES // (4 if kernel["dtype"] == "f32" else 2)
    size = rng.choice([1, rng.randint(1, most), most - 1, most, most + 1, 2 * most + 5])
    return properties.in_whole_blocks(kernel, size)


# These take the place of rows of properties.py.
MEANING = properties.MEANING | {
    "dtype": one_of(*FLOATS),
    "weights": one_of(*BLOCK_LENGTHS),
    "transpose": one_of("nt"),
    "alpha": one_of(None, None, -2, "row", "both"),
    "rmsNorm": one_of(True),
    "M": sometimes(0.2, one_of(1)),
    "N": sometimes(0.2, one_of(1, 7, 33)),
    "K": sometimes(0.3, draw_depth),
    "splitK": sometimes(0.1, one_of(2, "auto")),
    "hintM": only_if(properties.lacks("M"), sometimes(0.8, one_of(1))),
    **dict.fromkeys(["encodingA", "hintN", "hintK", "ranges"], one_of(None)),
}


def draw_config(rng, target):
    kernel = {"target": target}
    for key, draw in MEANING.items():
        kernel[key] = draw(rng, kernel)
    keys = {key: kernel[key] for key in MEANING if kernel[key] is not None}
    return {"target": target, "kernels": [{"name": "product"} | keys]}


def trial(rng, stem, tally):
    target = rng.choice(TARGETS)
    path, source = (stem.with_suffix(s) for s in (".json", ".cu" if "sm_" in target else ".metal"))
    properties.compile_some(rng, lambda rng: draw_config(rng, target), path, source, tally)
    tally["staged"] += "Compute the row once" in source.read_text()
    manifest = stem.with_suffix(".manifest.json")
    kernel = json.loads(manifest.read_text())["kernels"][0]
    config = kernel["config"]
    for _ in range(CALLS_PER_KERNEL):
        sizes = {"M": rng.choice([1, 1, 1, 2]), "N": rng.randint(1, 40)}
        sizes["K"] = properties.fit_depth(draw_depth(rng, config), kernel.get("requires", []))
        options = [word for draw in properties.CALL for word in draw(rng, config)]
        options += properties.ON_STAND_IN(rng, config)
        options += ["--shape", "x".join(str((sizes | config)[size]) for size in "MNK")]
        seeded.must_pass("mcemm-run", manifest, "-j1", "--device=cpu", *options)


if __name__ == "__main__":
    seeded.expect_share(seeded.main(__doc__, trial), "staged", 0.3, 1)
