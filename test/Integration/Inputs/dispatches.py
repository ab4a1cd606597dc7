"""Prints each kernel of a manifest with its numbers of dispatches and of scratch buffers."""

import json
import sys
from pathlib import Path

for kernel in json.loads(Path(sys.argv[1]).read_text())["kernels"]:
    scratch = sum(buffer["access"] == "scratch" for buffer in kernel["buffers"])
    print(f"@{kernel['name']}: {len(kernel['dispatches'])} dispatches, {scratch} scratch")
