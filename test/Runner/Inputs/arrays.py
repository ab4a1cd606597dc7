"""Writes .npy files for mcemm-run, and checks those that it wrote."""

import sys
from pathlib import Path

import numpy as np

a = np.arange(15.0).reshape(3, 5) - 7
b = np.arange(20).reshape(5, 4) % 3
# Ties, subnormal numbers and overflows among them.
random = np.random.default_rng(1)
wide = random.integers(-4096, 4096, (20000, 1)) * 2.0 ** random.integers(-38, 7, (20000, 1))

if sys.argv[1] == "write":
    np.save("a.npy", a)
    np.save("b.npy", np.asfortranarray(b.astype(">i2")))
    np.save("product.npy", a @ b)
    np.save("wide.npy", wide)
    np.save("complex.npy", a * 1j)
    np.save("text.npy", ["a"])
    Path("short.npy").write_bytes(Path("a.npy").read_bytes()[:-1])
else:
    np.testing.assert_array_equal(np.load("d.npy"), (a @ b).astype(np.float16), strict=True)
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(np.load("narrow.npy"), wide.astype(np.float16), strict=True)
