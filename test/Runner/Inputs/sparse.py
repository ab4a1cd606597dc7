"""Writes a 2:4 matrix that has every pattern of zeros, and one that is not 2:4."""

import itertools

import numpy as np

random = np.random.default_rng(1)
patterns = np.array([p for p in itertools.product((0, 1), repeat=4) if sum(p) <= 2])
mask = np.hstack([np.roll(patterns, shift, axis=0) for shift in range(4)])
dense = (mask * random.integers(1, 9, mask.shape)).astype(np.float16)
x = random.integers(-9, 9, (2, 16)).astype(np.float32)
np.save("dense.npy", dense)
np.save("x.npy", x)
np.save("product.npy", x @ dense.T)

dense[2, 12:] = 1, 0, 2, 3
np.save("three.npy", dense)
