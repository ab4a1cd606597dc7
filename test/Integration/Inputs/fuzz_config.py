"""Damages configs at random. mcemm must compile each, or refuse it with a located error."""

import json
import re

import properties
import seeded

VALUES = [
    *[None, True, False, [], {}, [[]], [None], {"a": 1}],
    *[0, -1, 1, 3, 8, 24, 255, 256, 257, 4096, 8192, 8193, 16384],
    *[2**31 - 1, 2**31, 2**32, 2**63 - 1, 2**63, 2**64, -(2**63)],
    *[-0.0, 0.5, 64.0, 1e-46, 1e39, 1e308, float("inf"), float("nan")],
    *["", " ", "auto", "F16", "dot", "main", "kernel", "half4", "params", "GemmParams", "UNROLL"],
    *["_A", "a__b", "9", "a b", "a\nb", "a\0b", "*/", "\u00e9", "\ud800", "{0}%s", "x" * 5000],
]
KEYS = ["name", "target", "defaults", "matrix", "kernels", "$schema", "", "tilem"]
KEYS += [*properties.MEANING, *properties.SCHEDULE]
BYTES = [b'"', b",", b":", b"[", b"]", b"{", b"}", b"\\", b"\\u", b"/*", b"//", b"-", b"e9", b"0"]
BYTES += [b"\0", b"\r", b"\n", b"\xff\xfe", b"\xef\xbb\xbf", b"\xc3", b"[" * 100]


def draw_config(rng):
    config = properties.draw_config(rng)
    kernel = config["kernels"][0]
    if rng.random() < 0.5:
        del kernel["name"]
        keys = rng.sample(list(kernel), min(len(kernel), 4))
        config["defaults"] = {key: kernel.pop(key) for key in keys[:2]}
        other = properties.draw_kernel(rng, config["target"])
        config["matrix"] = {key: [kernel[key], other.get(key)] for key in keys[2:]}
    return config


def find_containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from find_containers(inner)


def damage_value(rng, config):
    container = rng.choice(list(find_containers(config)))
    value = json.loads(json.dumps(rng.choice(VALUES)))
    if isinstance(container, list):
        container.append(value)
    else:
        container[rng.choice(KEYS + 3 * list(container))] = value


def push_to_limits(rng, config):
    """Numbers that are legal one by one get past the reader, to the chooser and the passes."""
    kernel = config["kernels"][0]
    for key in rng.sample(["tile", "warp", "hint", ""], 2):
        most = 8192 if key in ("tile", "warp") else 2**31 - 1
        kernel[key + rng.choice("MNK")] = rng.choice([1, 8, 32, 1024, 8192, most])
    kernel |= rng.choice([{}, {"splitK": 256}, {"swizzle": 64}, {"align": 16384}, {"padding": 256}])


def damage_bytes(rng, text):
    start = rng.randrange(len(text) + 1)
    end = start + rng.choice([0, 0, 1, 5, len(text)])
    return text[:start] + rng.choice([b"", text[start:end] * 2, *BYTES]) + text[end:]


def trial(rng, stem, tally):
    config = draw_config(rng)
    damage = rng.choice([damage_value, push_to_limits, damage_bytes])
    if damage is not damage_bytes:
        damage(rng, config)
    text = json.dumps(config, indent=1).encode(rng.choice(["utf-8"] * 9 + ["utf-16"]))
    if damage is damage_bytes:
        text = damage(rng, text)

    path, output = stem.with_suffix(".json"), stem.with_suffix(".metal")
    path.write_bytes(text)
    output.write_text("earlier")
    status, log = seeded.run("mcemm", path, "-o", output, "-j1")
    if status == 0 and output.read_bytes().isascii():
        tally["compiled"] += 1
    elif status != 1 or not re.search(r"\.json:\d+(:\d+)?: error: ", log):
        raise seeded.Failure(f"{log}Exit status {status}.\n")
    elif output.read_text() != "earlier":
        raise seeded.Failure(f"{log}The earlier output is lost.\n")


if __name__ == "__main__":
    seeded.expect_share(seeded.main(__doc__, trial), "compiled", 0.05, 0.9)
