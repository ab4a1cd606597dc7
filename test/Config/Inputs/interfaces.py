"""Prints the bindings and the parameters of each kernel in a manifest."""

import json
import sys

for kernel in json.load(sys.stdin)["kernels"]:
    params = (param["name"] for param in kernel["params"])
    print(kernel["name"] + ":", *kernel["dispatches"][0]["bindings"], "|", *params)
