"""The command line of the race."""

import argparse
import os
import sys
from pathlib import Path

from kernels import ROOT, BenchError

from . import races
from .problem import ROUTINES


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m opencl", description=races.__doc__)
    build = Path(os.environ.get("MCEMM_BUILD_DIR", ROOT / "build"))
    parser.add_argument("--device", default="", help="a part of its name (default: the first)")
    parser.add_argument("--routine", action="append", choices=ROUTINES, help="only this one")
    parser.add_argument(
        "--size", type=int, default=0, help="M, N and K (default: 4096 on NVIDIA, else 1024)"
    )
    parser.add_argument(
        "--budget", type=float, default=40, help="seconds to tune each side of each routine"
    )
    parser.add_argument("--tools", type=Path, default=build / "bin", help="the folder of mcemm")
    parser.add_argument("--out", type=Path, default=build / "bench/results", help="for the results")
    options = parser.parse_args()
    routines = list(dict.fromkeys(options.routine or ROUTINES))
    try:
        races.run(
            options.tools, options.out, options.device, routines, options.size, options.budget
        )
    except (BenchError, OSError) as error:
        print(f"bench: error: {error}", file=sys.stderr)
        return 1
    return 0


sys.exit(main())
