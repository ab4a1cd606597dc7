"""Turns a manifest into a config of its kernels' resolved keys."""

import json
import sys

manifest = json.load(sys.stdin)
configs = [kernel["config"] for kernel in manifest["kernels"]]
assert configs and all(config["splitK"] != "auto" and config["warpK"] for config in configs)
json.dump({"target": manifest["target"], "kernels": configs}, sys.stdout)
