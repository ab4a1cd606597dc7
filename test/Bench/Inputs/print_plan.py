"""Prints the launches of a prepared plan, all of which must have their PTX."""

import sys
from pathlib import Path

from plan import Plan

plan = Plan.read(Path(sys.argv[1]))
for heat in plan.heats:
    for entry in heat.entries:
        assert b".entry dispatch0" in plan.ptx[entry.ptx]
        launches = [f"{each['grid']} x {each['block']}" for each in entry.dispatches]
        params = list(memoryview(bytes.fromhex(entry.constants["params"])).cast("I"))
        print(f"{entry.owner} {entry.label} {entry.mode}:", *launches, end=f", params {params}\n")
