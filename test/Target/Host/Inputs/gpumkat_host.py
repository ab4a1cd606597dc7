"""Launches a config as gpumkat does, but with A, B and C filled in."""

import json
import sys
from pathlib import Path

import cpu_metal
import numpy as np
from python_cases import ints

config = json.loads(Path(sys.argv[1]).read_text())
control = config["debug"]["thread_control"]
assert config["debug"]["enabled"] and control["enable_thread_debugging"]
memory = {}
for buffer in config["buffers"]:
    memory[buffer["name"]] = np.zeros(buffer["size"], np.float32)
    memory[buffer["name"]][: len(buffer["contents"])] = buffer["contents"]
a, b, c = ints(70, 9), ints(9, 33), ints(70, 33)
memory["A"][:], memory["B"][:], memory["C"][:] = a.flat, b.flat, c.flat

cpu_metal.dispatch(
    Path(config["metallib_path"]).with_suffix(".metal").read_text(),
    config["function_name"],
    [(array.view(np.uint8), True) for array in memory.values()],
    control["custom_grid_size"],
    control["custom_thread_group_size"],
)
np.testing.assert_array_equal(memory["D"].reshape(70, 33), a @ b + c)
