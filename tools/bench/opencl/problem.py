"""C = alpha * A * B^T + beta * C on square column-major matrices, and its check."""

from dataclasses import dataclass

import numpy as np

from .device import Array, Device, Launch


@dataclass(frozen=True)
class Routine:
    name: str
    dtype: str
    """In mcemm's config."""
    array_type: str
    precision: int
    """CLBlast's code for the type."""

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")

    @property
    def is_double(self) -> bool:
        return self.precision % 100 == 64


ROUTINES = {
    routine.name: routine
    for routine in (
        Routine("sgemm", "f32", "float32", 32),
        Routine("dgemm", "f64", "float64", 64),
        Routine("cgemm", "complex64", "complex64", 3232),
        Routine("zgemm", "complex128", "complex128", 6464),
    )
}


class Problem:
    """The operands, on a device. Each array here is the transpose of its matrix."""

    def __init__(self, device: Device, routine: Routine, size: int) -> None:
        self.device, self.routine, self.size = device, routine, size
        self.alpha, self.beta = (2 + 1j, -1j) if routine.is_complex else (2 + 0j, -1 + 0j)
        self.operations = (8 if routine.is_complex else 2) * size**3
        rng = np.random.default_rng()
        shape = (3, size, size)
        # Small integers make every sum exact, so a right result is equal, not close.
        self.integers = self.combine(rng.integers(-3, 4, (2, *shape), np.int8))
        self.normals = self.combine(rng.standard_normal((2, *shape), np.float32))
        self.buffers = {name: device.allocate(self.normals[0].nbytes) for name in "ABC"}

        self.probe = rng.integers(1, 1000, size).astype(np.float64)
        a, b, c = self.integers
        self.expected = self.alpha * (b.T @ (a @ self.probe)) + self.beta * (c @ self.probe)

    def combine(self, parts: Array) -> Array:
        values = parts[0] + np.complex64(1j) * parts[1] if self.routine.is_complex else parts[0]
        return np.asarray(values, self.routine.array_type)

    def upload(self, matrices: Array) -> None:
        for buffer, matrix in zip(self.buffers.values(), matrices, strict=True):
            self.device.transfer("Write", buffer, matrix)

    def is_answer(self, result: Array) -> bool:
        """Whether `result` follows from the integers, by its product with a random vector."""
        return bool(np.array_equal(result @ self.probe, self.expected))

    def check(self, launch: Launch) -> bool:
        """Leaves the normal numbers on the device, for timing."""
        self.upload(self.integers)
        launch()
        result = np.empty_like(self.integers[2])
        self.device.transfer("Read", self.buffers["C"], result)
        self.upload(self.normals)
        return self.is_answer(result)
