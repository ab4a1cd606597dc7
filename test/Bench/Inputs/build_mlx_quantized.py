"""Builds one of MLX's quantized kernels for each format, and prints its source and PTX."""

import os
import sys
from pathlib import Path

import mlx_quantized
from cases import Case
from kernels import Tools

tools = Tools(Path(os.environ["MCEMM_BUILD_DIR"], "bin"))
for variant in ("affine4", "mxfp4"):
    kernel = next(mlx_quantized.contenders(Case(1, 32, 512, variant=variant)))
    print(kernel.source)
    print(tools.build_ptx(kernel, "balanced", Path(sys.argv[1], variant)).read_text())
