"""The products that the benchmark runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

ELEMENT_BYTES = {"f16": 2, "f32": 4}
TRANSPOSES = ("nn", "nt", "tn", "tt")
MODES = ("balanced", "fast")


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
    padded: bool = False
    """Rows are padded to a multiple of 16 bytes."""
    cold: bool = False
    """Each launch finds B out of the cache."""
    epilogue: bool = False
    """Bias and GELU."""
    repeats: int = 1
    """The product is summed this many times, which only the multiply loop does."""

    @property
    def name(self) -> str:
        flags = {"padded": self.padded, "cold": self.cold, "bias+gelu": self.epilogue}
        words = [self.shape, self.dtype, self.transpose]
        return " ".join(words + [flag for flag, on in flags.items() if on])

    @property
    def shape(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"

    @property
    def flops(self) -> int:
        return 2 * self.m * self.n * self.k * self.repeats

    @property
    def least_bytes(self) -> int:
        """Each operand read once and the result written once."""
        return (self.m * self.k + self.k * self.n + self.m * self.n) * ELEMENT_BYTES[self.dtype]

    def stored_shape(self, matrix: str) -> tuple[int, int]:
        """The rows and columns of A, B or D as they lie in memory."""
        rows, columns, letter = {
            "A": (self.m, self.k, self.transpose[0]),
            "B": (self.k, self.n, self.transpose[1]),
            "D": (self.m, self.n, "n"),
        }[matrix]
        return (columns, rows) if letter == "t" else (rows, columns)

    def leading_dimension(self, matrix: str) -> int:
        unit = 16 // ELEMENT_BYTES[self.dtype] if self.padded else 1
        return ceil_div(self.stored_shape(matrix)[1], unit) * unit

    @property
    def sizes(self) -> dict[str, int]:
        """The values of a manifest's size parameters."""
        strides = {f"ld{matrix.lower()}": self.leading_dimension(matrix) for matrix in "ABD"}
        return {"M": self.m, "N": self.n, "K": self.k, **strides}

    @property
    def align(self) -> int:
        """The bytes, up to 16, on which every row starts. All contenders are told this."""
        row_bytes = [self.leading_dimension(matrix) * ELEMENT_BYTES[self.dtype] for matrix in "ABD"]
        return next(align for align in (16, 8, 4, 2) if not any(row % align for row in row_bytes))


def square(size: int, dtype: str = "f16", transpose: str = "nt") -> Case:
    return Case(size, size, size, dtype, transpose)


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


def dense() -> Iterator[Case]:
    for size, dtype, transpose in product((1024, 2048, 4096), ELEMENT_BYTES, TRANSPOSES):
        yield square(size, dtype, transpose)
    for (n, k), dtype in product(LLAMA_3_8B, ELEMENT_BYTES):
        yield Case(512, n, k, dtype)


def squares() -> Iterator[Case]:
    for size, dtype in product((256, 512, 8192), ELEMENT_BYTES):
        yield square(size, dtype)


def ragged() -> Iterator[Case]:
    for transpose, padded in product(("nn", "nt"), (True, False)):
        yield replace(square(4097, "f16", transpose), padded=padded)
    yield square(1500)
    for padded in (True, False):
        yield Case(1024, 50257, 768, padded=padded)


def epilogue() -> Iterator[Case]:
    for dtype in ELEMENT_BYTES:
        yield replace(square(4096, dtype), epilogue=True)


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


GROUPS = {
    "dense": list(dense()),
    "squares": list(squares()),
    "ragged": list(ragged()),
    "epilogue": list(epilogue()),
    "prefill": list(prefill()),
    "decode": list(decode()),
    "few-rows": list(few_rows()),
    "long-k": list(long_k()),
}
