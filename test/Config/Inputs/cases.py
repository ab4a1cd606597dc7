"""Runs mcemm on each line of standard input that starts with "CONFIG:", and prints what it says.

The config is the rest of the line, with \\n for a line break. For one that is accepted, it prints
the kernels' names.
"""

import re
import subprocess
import sys

for line in sys.stdin:
    if not line.startswith("CONFIG:"):
        continue
    config = line.removeprefix("CONFIG:").strip().replace(" \\n ", "\n")
    command = ["mcemm", "-", "--print=ir"]
    result = subprocess.run(command, input=config, capture_output=True, encoding="utf-8")
    assert result.returncode == (1 if result.stderr else 0), (config, result)
    names = re.findall(r"func\.func @(\w+)", result.stdout)
    print(result.stderr or "kernels: " + " ".join(names) + "\n", end="")
