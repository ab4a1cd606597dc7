"""Prints each kernel of a manifest with its numbers of dispatches and of scratch buffers."""

import json
import re
import sys
from pathlib import Path

for kernel in json.loads(Path(sys.argv[1]).read_text())["kernels"]:
    scratch = sum(buffer["access"] == "scratch" for buffer in kernel["buffers"])
    # The dispatches for a few rows take the place of another.
    count = sum(not re.search(r"_(rows?|results)$", d["function"]) for d in kernel["dispatches"])
    print(f"@{kernel['name']}: {count} dispatches, {scratch} scratch")
