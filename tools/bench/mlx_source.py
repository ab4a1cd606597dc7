"""Writing Metal source that instantiates templates from the installed MLX package."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from kernels import BenchError, Json, Kernel

METAL_TYPES = {"f16": "half", "bf16": "bfloat16_t", "f32": "float", "complex64": "complex64_t"}
HEADERS = "mlx/backend/metal/kernels"


def version() -> str:
    try:
        return metadata.version("mlx")
    except metadata.PackageNotFoundError:
        raise BenchError("the mlx package is not installed; run `tools/dev bench`") from None


def find_includes() -> Path:
    return Path(str(metadata.distribution("mlx").locate_file("mlx/include")))


def make_kernel(label: str, source: str, manifest: Json) -> Kernel:
    return Kernel(label, source, manifest, include=find_includes())


def spell(*values: object) -> str:
    return ", ".join(
        str(value).lower() if isinstance(value, bool) else str(value) for value in values
    )


def function_constants(values: dict[int, bool]) -> str:
    return "".join(f"MCEMM_FUNCTION_CONSTANT({spell(*item)})\n" for item in values.items())


def steel_source(headers: Sequence[str], *instances: str) -> str:
    """Each instance is a quoted name, a kernel template and its arguments."""
    names = ("utils.h", "steel/gemm/gemm.h", *headers)
    includes = "".join(f'#include "{HEADERS}/{name}"\n' for name in names)
    return includes + "".join(f"instantiate_kernel({instance})\n" for instance in instances)


def add_constants(kernel: Kernel, **values: int) -> None:
    """MLX passes some sizes in buffers of their own."""
    kernel.constants = values
    scalar = {"type": "i32", "access": "read", "shape": [], "strides": []}
    kernel.manifest["buffers"] += [{"name": name, **scalar} for name in values]
