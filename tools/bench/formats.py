"""Random weights in each encoding, with the values that they stand for.

Codes are random bytes. Scales have either sign, and a size that makes a typical weight about 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
from cases import Case

Tensor = Any
Encoded = tuple[dict[str, Tensor], Tensor]
"""The parts, each under the suffix of its buffer's name, and the values in storage order."""

FP8_TYPES = {"fp8_e4m3": torch.float8_e4m3fn, "fp8_e5m2": torch.float8_e5m2}
E2M1 = [0, 0.5, 1, 1.5, 2, 3, 4, 6]
SPARSE_NIBBLES = [0x4, 0x8, 0xC, 0x9, 0xD, 0xE]


@dataclass
class Source:
    """Makes random fields, with a row for each block of weights."""

    case: Case
    dtype: Any
    device: str

    def integers(self, block: int, count: int, low: int = 0, high: int = 256) -> Tensor:
        blocks = self.case.count("B") * self.case.n * self.case.k // block
        return torch.randint(low, high, (blocks, count), dtype=torch.uint8, device=self.device)

    def scales(self, block: int, size: float, dtype: Any = torch.float16) -> Tensor:
        """Between half of `size` and one and a half times it."""
        draw = self.integers(block, 1).double()
        return (size * (0.5 + draw / 256) * (1 - 2 * (draw % 2))).to(dtype)

    def table(self, values: list[Any]) -> Tensor:
        return torch.tensor(values, device=self.device)


def unpack(data: Tensor, bits: int) -> Tensor:
    """The fields of each row, read as one stream from the lowest bit."""
    starts = torch.arange(0, 8 * data.shape[1], bits, device=data.device)
    wide = data.int()
    pairs = wide[:, starts // 8] | wide[:, (starts + bits - 1) // 8] << 8
    return (pairs >> (starts % 8).int()) & (2**bits - 1)


def split(data: Tensor, bits: int, run: int) -> Tensor:
    """GGUF's order: the lowest field of each of `run` bytes, then the next field, and so on."""
    return unpack(data, bits).reshape(len(data), -1, run, 8 // bits).mT.flatten(1)


def join(*fields: Tensor) -> dict[str, Tensor]:
    """GGUF keeps all of a block's fields together."""
    return {"": torch.cat([field.view(torch.uint8) for field in fields], 1)}


def mlx_affine(source: Source) -> Encoded:
    bits, group = source.case.settings["bits"], source.case.settings["groupSize"]
    codes = source.integers(group, group * bits // 8)
    scales = source.scales(group, 3 / 2**bits, source.dtype)
    biases = (source.scales(group, 0.1) - scales * (2**bits - 1) / 2).to(source.dtype)
    values = scales.double() * unpack(codes, bits) + biases.double()
    return {"": codes, "_scales": scales, "_biases": biases}, values


def make_mxfp4(source: Source, is_gguf: bool) -> Encoded:
    codes, exponents = source.integers(32, 16), source.integers(32, 1, 124, 127)
    nibbles = split(codes, 4, 16) if is_gguf else unpack(codes, 4)
    values = source.table(E2M1 + [-size for size in E2M1])[nibbles] * 2 ** (
        exponents.double() - 127
    )
    return join(exponents, codes) if is_gguf else {"": codes, "_scales": exponents}, values


def q4_0(source: Source) -> Encoded:
    scales, codes = source.scales(32, 1 / 5), source.integers(32, 16)
    return join(scales, codes), scales.double() * (split(codes, 4, 16) - 8)


def q8_0(source: Source) -> Encoded:
    scales, codes = source.scales(32, 1 / 75), source.integers(32, 32)
    return join(scales, codes), scales.double() * codes.view(torch.int8)


def q4_k(source: Source) -> Encoded:
    scale, minimum = source.scales(256, 1 / 400), source.scales(256, 1 / 80)
    packed, codes = source.integers(256, 12), source.integers(256, 128)
    first, second, rest = packed.int().split(4, 1)
    scales = scale.double() * torch.cat([first & 63, rest & 15 | first >> 6 << 4], 1)
    minima = minimum.double() * torch.cat([second & 63, rest >> 4 | second >> 6 << 4], 1)
    values = scales[..., None] * split(codes, 4, 32).unflatten(1, (8, 32)) - minima[..., None]
    return join(scale, minimum, packed, codes), values


def q6_k(source: Source) -> Encoded:
    low, high = source.integers(256, 128), source.integers(256, 64)
    scales, scale = source.integers(256, 16), source.scales(256, 1 / 1400)
    codes = (split(low, 4, 64) + 16 * split(high, 2, 32) - 32).unflatten(1, (16, 16))
    values = (scale.double() * scales.view(torch.int8))[..., None] * codes
    return join(low, high, scales, scale), values


def make_fp8(
    source: Source, dtype: Any, shape: tuple[int, int], size: float, block_rows: int
) -> Encoded:
    """A matrix of typical `size`, which must be 1 unless it has block scales."""
    codes = torch.randn(shape, device=source.device).to(dtype)
    parts, values = {"": codes.view(torch.uint8)}, codes.double()
    if block_columns := source.case.settings.get("scaleBlockK"):
        rows = torch.arange(shape[0], device=source.device) // block_rows
        columns = torch.arange(shape[1], device=source.device) // block_columns
        blocks = (int(rows[-1]) + 1, int(columns[-1]) + 1)
        parts["_scales"] = size * (0.5 + torch.rand(blocks, device=source.device))
        values *= parts["_scales"][rows][:, columns]
    return parts, values


def fp8(source: Source) -> Encoded:
    case = source.case
    shape = (case.count("B") * case.n, case.k)
    return make_fp8(source, FP8_TYPES[case.weights], shape, 1, case.settings.get("scaleBlockK", 1))


def sparse_2_4(source: Source) -> Encoded:
    nibbles = source.table(SPARSE_NIBBLES)[source.integers(4, 1, 0, len(SPARSE_NIBBLES)).long()]
    kept = torch.randn(len(nibbles), 2, device=source.device).to(source.dtype)
    values = torch.zeros(len(nibbles), 4, dtype=torch.float64, device=source.device)
    values.scatter_(1, torch.cat([nibbles % 4, nibbles // 4], 1), kept.double())
    indices = (nibbles[0::2] + 16 * nibbles[1::2]).to(torch.uint8)
    return {"": kept, "_indices": indices}, values


FORMATS: dict[str, Callable[[Source], Encoded]] = {
    **{make.__name__: make for make in (mlx_affine, q4_0, q8_0, q4_k, q6_k, sparse_2_4)},
    "mlx_mxfp4": lambda source: make_mxfp4(source, is_gguf=False),
    "gguf_mxfp4": lambda source: make_mxfp4(source, is_gguf=True),
    **dict.fromkeys(FP8_TYPES, fp8),
}


def make_activations(case: Case, device: str) -> Encoded:
    """Block-scaled FP8, of a size that makes a typical sum 1."""
    dtype = FP8_TYPES[case.settings["encodingA"]]
    shape = (case.batch * case.m, case.k)
    parts, values = make_fp8(Source(case, dtype, device), dtype, shape, case.k**-0.5, 1)
    return parts, values.reshape(-1, case.m, case.k)


def make_weights(case: Case, dtype: Any, device: str) -> Encoded:
    """The values come as matrices of N rows."""
    parts, values = FORMATS[case.weights](Source(case, dtype, device))
    return parts, values.reshape(-1, case.n, case.k)
