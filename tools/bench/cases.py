"""The products that the benchmark runs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

ELEMENT_BYTES = {"f16": 2, "bf16": 2, "f32": 4, "i8": 1, "i32": 4, "complex64": 8}
MAIN_TYPES = ("f16", "f32")
TRANSPOSES = ("nn", "nt", "tn", "tt")
MODES = ("balanced", "fast")

# What a case may ask for beyond D = A * B, as mcemm's config would say it.
VARIANTS: dict[str, dict[str, Any]] = {
    "": {},
    "column-major": {"layout": "column"},
    "mac2": {"target": "mac2"},
    "f32-out": {"dtypeD": "f32"},
    "f32-by-f16": {"dtypeA": "f32", "dtypeD": "f32"},
    "scales": {"alpha": "both", "dtypeD": "f16"},
    "bias+gelu": {"bias": True, "activation": "gelu"},
    "residual": {"bias": True, "activation": "relu", "residual": True},
    "clamp": {"bias": "row", "activation": "leaky_relu", "clampMin": -1, "clampMax": 2},
    "preactivation": {"bias": True, "activation": "gelu", "preactivation": True},
    "gated": {"activation": "silu", "gated": True},
    **{
        f"affine{bits}": {"weights": "mlx_affine", "bits": bits, "groupSize": 64}
        for bits in (2, 3, 4, 5, 6, 8)
    },
    "mxfp4": {"weights": "mlx_mxfp4"},
    "fp8-blocks": {"weights": "fp8_e4m3", "encodingA": "fp8_e4m3", "scaleBlockK": 128},
    "2:4": {"weights": "sparse_2_4"},
    **{
        name: {"weights": name}
        for name in ("q4_0", "q8_0", "q4_k", "q6_k", "gguf_mxfp4", "fp8_e4m3", "fp8_e5m2")
    },
}
FOUR_BIT_VARIANTS = ("affine4", "mxfp4", "q4_0", "q4_k", "gguf_mxfp4")
# The values and bytes in a block of each format that has no parameters, scales included.
BLOCKS = {
    "mlx_mxfp4": (32, 17),
    "q4_0": (32, 18),
    "q8_0": (32, 34),
    "q4_k": (256, 144),
    "q6_k": (256, 210),
    "gguf_mxfp4": (32, 17),
    "fp8_e4m3": (1, 1),
    "fp8_e5m2": (1, 1),
}


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


@dataclass(frozen=True)
class Case:
    """One product and how it lies in memory. Every contender gets the same operands."""

    m: int
    n: int
    k: int
    dtype: str = "f16"
    transpose: str = "nt"
    variant: str = ""
    batch: int = 1
    experts: int = 1
    """The rows of A are shared out at random among this many matrices B."""
    padded: bool = False
    """Rows are padded to a multiple of 16 bytes."""
    cold: bool = False
    """Each launch finds B out of the cache."""
    repeats: int = 1
    """The product is summed this many times, which only the multiply loop does."""

    @property
    def name(self) -> str:
        flags = {
            self.variant: self.variant,
            f"batch={self.batch}": self.batch > 1,
            f"experts={self.experts}": self.experts > 1,
            "padded": self.padded,
            "cold": self.cold,
        }
        words = [self.shape, self.dtype, self.transpose]
        return " ".join(words + [flag for flag, on in flags.items() if on])

    @property
    def shape(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"

    @property
    def plain(self) -> "Case":
        return replace(self, variant="", batch=1, experts=1)

    @property
    def settings(self) -> dict[str, Any]:
        """The config keys that say what is computed."""
        layouts = {"batched": self.batch > 1, "grouped": self.experts > 1}
        return {
            "dtype": self.dtype,
            "transpose": self.transpose,
            **{key: True for key, on in layouts.items() if on},
            **VARIANTS[self.variant],
        }

    @property
    def flops(self) -> int:
        """Real operations, of which a complex product has four times as many."""
        products = self.batch * self.repeats * (2 if "gated" in self.settings else 1)
        return (8 if self.dtype == "complex64" else 2) * self.m * self.n * self.k * products

    @property
    def least_bytes(self) -> int:
        """A and B read once and D written once."""
        sizes = {"A": self.element_bytes("A"), "B": self.weight_bytes, "D": self.element_bytes("D")}
        elements = {name: self.count(name) * math.prod(self.stored_shape(name)) for name in sizes}
        return round(sum(elements[name] * size for name, size in sizes.items()))

    @property
    def weights(self) -> str:
        """B's encoding; empty if it is dense."""
        return str(self.settings.get("weights", ""))

    @property
    def weight_bytes(self) -> float:
        """What an element of B takes, with its share of scales and indices."""
        element = self.element_bytes("B")
        if self.weights == "mlx_affine":
            return float(self.settings["bits"] / 8 + 2 * element / self.settings["groupSize"])
        if self.weights == "sparse_2_4":
            return element / 2 + 1 / 8
        values, size = BLOCKS.get(self.weights, (1, element))
        return size / values

    # In the methods below, `matrix` is A, B or D.

    def element_type(self, matrix: str) -> str:
        usual = "i32" if (self.dtype, matrix) == ("i8", "D") else self.dtype
        return str(self.settings.get(f"dtype{matrix}", usual))

    def element_bytes(self, matrix: str) -> int:
        return ELEMENT_BYTES[self.element_type(matrix)]

    def count(self, matrix: str) -> int:
        """How many of them lie one after another."""
        return self.batch * (self.experts if matrix == "B" else 1)

    def is_stored_by_columns(self, matrix: str) -> bool:
        transposed = (self.transpose + "n")["ABD".index(matrix)] == "t"
        return transposed != (self.settings.get("layout") == "column")

    def stored_shape(self, matrix: str) -> tuple[int, int]:
        """The rows and columns as they lie in memory."""
        shapes = {"A": (self.m, self.k), "B": (self.k, self.n), "D": (self.m, self.n)}
        rows, columns = shapes[matrix]
        return (columns, rows) if self.is_stored_by_columns(matrix) else (rows, columns)

    def leading_dimension(self, matrix: str) -> int:
        unit = 16 // self.element_bytes(matrix) if self.padded else 1
        return ceil_div(self.stored_shape(matrix)[1], unit) * unit

    def batch_stride(self, matrix: str) -> int:
        return self.stored_shape(matrix)[0] * self.leading_dimension(matrix)

    @property
    def sizes(self) -> dict[str, int]:
        """The value of any size parameter that a manifest may have. R and Z lie as D does."""
        sizes = {"M": self.m, "N": self.n, "K": self.k, "batch": self.batch, "groups": self.experts}
        for name, matrix in zip("ABDRZ", "ABDDD", strict=True):
            sizes[f"ld{name.lower()}"] = self.leading_dimension(matrix)
            sizes[f"stride{name}"] = self.batch_stride(matrix)
        return sizes

    @property
    def align(self) -> int:
        """The bytes, up to 16, on which every row starts. All contenders are told this."""
        rows = [self.leading_dimension(matrix) * self.element_bytes(matrix) for matrix in "ABD"]
        return math.gcd(16, *rows)


def square(size: int, dtype: str = "f16", transpose: str = "nt", variant: str = "") -> Case:
    return Case(size, size, size, dtype, transpose, variant)


# Weights as (N, K).
LLAMA_3_8B = [(4096, 4096), (1024, 4096), (14336, 4096), (4096, 14336)]
QWEN_2_5_7B = [(3584, 3584), (512, 3584), (18944, 3584), (3584, 18944)]
QWEN_3_8B = [(12288, 4096), (4096, 12288)]
WHISPER = [(1280, 1280), (5120, 1280), (1280, 5120)]
BERT = [(768, 768), (3072, 768), (768, 3072)]
GPT_2 = [(2304, 768), *BERT]
OUTPUT_HEADS = [(128256, 4096), (152064, 3584), (151936, 4096), (51866, 1280), (50257, 768)]

# 33 tiles of 128 rows, so that the grid is a multiple of an H100's 132 cores.
MULTIPLY_LOOP = Case(4224, 4096, 8, transpose="nn", repeats=1024)
GEMV = Case(1, 14336, 4096, cold=True)
COLUMN_MAJOR = square(4096, "f16", "nn", "column-major")
BATCHED = replace(square(4096), batch=2)
GROUPED = Case(4096, 4096, 2048, experts=64)


def quantized(variant: str, rows: int) -> Case:
    return replace(GEMV, variant=variant, m=rows, cold=rows <= 16)


def dense() -> Iterator[Case]:
    for size, dtype, transpose in product((1024, 2048, 4096), MAIN_TYPES, TRANSPOSES):
        yield square(size, dtype, transpose)
    for (n, k), dtype in product(LLAMA_3_8B, MAIN_TYPES):
        yield Case(512, n, k, dtype)


def squares() -> Iterator[Case]:
    for size, dtype in product((256, 512, 8192), MAIN_TYPES):
        yield square(size, dtype)


def ragged() -> Iterator[Case]:
    for transpose, padded in product(("nn", "nt"), (True, False)):
        yield replace(square(4097, "f16", transpose), padded=padded)
    yield square(1500)
    for padded in (True, False):
        yield Case(1024, 50257, 768, padded=padded)


def epilogue() -> Iterator[Case]:
    yield from (square(4096, dtype, variant="bias+gelu") for dtype in MAIN_TYPES)
    for variant in ("scales", "residual", "clamp", "preactivation", "gated"):
        yield square(4096, variant=variant)


def types() -> Iterator[Case]:
    yield from (square(4096, dtype) for dtype in ("bf16", "i8"))
    yield square(4096, "i8", variant="scales")
    yield from (square(4096, variant=variant) for variant in ("f32-out", "f32-by-f16"))
    yield square(2048, "complex64")
    yield replace(GEMV, dtype="bf16")


def layouts() -> Iterator[Case]:
    """Each beside the plain product that it is judged by."""
    for case in (COLUMN_MAJOR, BATCHED, GROUPED):
        yield case.plain
        yield case


def attention() -> Iterator[Case]:
    """Scores, and their product with V, of Llama-3-8B, Whisper, BERT and Stable Diffusion."""
    heads = [(32, 512, 512, 128), (20, 1500, 1500, 64), (12, 512, 512, 64)]
    for batch, m, n, k in [*heads, (8, 4096, 4096, 40), (8, 4096, 77, 40)]:
        yield Case(m, n, k, batch=batch, padded=n % 8 != 0)
        yield Case(m, k, n, transpose="nn", batch=batch, padded=n % 8 != 0)


def mac2() -> Iterator[Case]:
    yield from (square(4096, "f32", transpose, "mac2") for transpose in TRANSPOSES)
    yield square(1024, "f32", variant="mac2")
    yield square(4096, "f16", variant="mac2")


def prefill() -> Iterator[Case]:
    yield from (Case(2048, n, k) for n, k in LLAMA_3_8B)
    yield from (Case(512, n, k) for n, k in QWEN_2_5_7B + QWEN_3_8B + OUTPUT_HEADS[:1])
    yield from (Case(1500, n, k) for n, k in WHISPER)
    yield from (Case(m, n, k) for m in (128, 512) for n, k in BERT)
    yield from (Case(1024, n, k, transpose="nn") for n, k in GPT_2)
    for m, channels in ((4096, 320), (1024, 640), (256, 1280)):  # Stable Diffusion 1.x
        yield Case(m, channels, channels)
        yield Case(77, channels, 768)
        yield Case(m, 8 * channels, channels)
        yield Case(m, channels, 4 * channels)


def decode() -> Iterator[Case]:
    for n, k in LLAMA_3_8B + QWEN_2_5_7B + QWEN_3_8B + WHISPER + OUTPUT_HEADS:
        yield Case(1, n, k, padded=True, cold=True) if n % 8 else Case(1, n, k, cold=True)
    yield from (Case(1, n, k, transpose="nn", cold=True) for n, k in GPT_2)
    yield replace(GEMV, transpose="nn")
    yield replace(GEMV, dtype="f32")


def few_rows() -> Iterator[Case]:
    yield from (replace(GEMV, m=m) for m in range(2, 17))


def long_k() -> Iterator[Case]:
    for side, k in ((32, 65536), (64, 16384), (128, 32768), (256, 8192)):
        yield Case(side, side, k)
        yield Case(side, side, k, "f32", "nn")


def encoded() -> Iterator[Case]:
    """Every format, after the dense product that it is judged by."""
    for rows in (1, 512):
        yield quantized("", rows)
        yield from (quantized(name, rows) for name, keys in VARIANTS.items() if "weights" in keys)
    yield from (quantized("affine4", rows) for rows in (2, 4, 8, 16))


GROUPS = {
    "dense": list(dense()),
    "squares": list(squares()),
    "ragged": list(ragged()),
    "epilogue": list(epilogue()),
    "prefill": list(prefill()),
    "decode": list(decode()),
    "few-rows": list(few_rows()),
    "long-k": list(long_k()),
    "types": list(types()),
    "layouts": list(layouts()),
    "attention": list(attention()),
    "mac2": list(mac2()),
    "quantized": list(encoded()),
}
