"""With no one reading, mcemm fails only if what was lost was its result, and never by a signal."""

import os
import subprocess

for arguments, statuses in [
    (["in/one.json", "-o", "-"], [1]),
    (["in/one.json", "--print=ir"], [1]),
    (["--print=schema"], [1]),
    (["in/bad.json"], [1]),
    (["in/one.json", "--explain", "-o", "piped.metal"], [0]),
    (["--help"], [0, 1]),
    (["--version"], [0, 1]),
    (["--no-such-option"], [1]),
]:
    reader, writer = os.pipe()
    os.close(reader)
    status = subprocess.run(["mcemm", *arguments], stdout=writer, stderr=writer).returncode
    os.close(writer)
    assert status in statuses, (arguments, status)
assert os.path.exists("piped.manifest.json")
