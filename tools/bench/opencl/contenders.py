"""Each library as a family of kernels with settings, so that one search can tune both."""

import ctypes
import json
import struct
import tempfile
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_double, c_float, c_size_t
from pathlib import Path
from typing import Protocol

from kernels import BenchError, Json, Kernel, evaluate, run_tool

from .database import retrieve
from .device import Launch, OpenCLError
from .problem import Problem


class Contender(Protocol):
    name: str

    def build_default(self) -> Launch:
        """The kernel that a user gets with no tuning."""

    def get_starts(self) -> list[Json]:
        """What tuning tries first, in order. It goes on from the fastest."""

    def get_neighbours(self, settings: Json) -> Iterator[Json]: ...

    def build(self, settings: Json) -> Launch:
        """Raises BenchError, or gives a launch that does, if the settings cannot work."""


def scale(settings: Json, moves: list[str]) -> Iterator[Json]:
    """Doubles, and halves, the settings that each move names."""
    for keys in map(str.split, moves):
        yield settings | {key: settings[key] * 2 for key in keys}
        if all(settings[key] > 1 for key in keys):
            yield settings | {key: settings[key] // 2 for key in keys}


class Mcemm:
    name = "mcemm"
    GPU_KEYS = "tileM tileN tileK threadM threadN unroll stages padding prefetch"
    CPU_KEYS = "tileM tileN tileK warpM warpN"

    def __init__(self, problem: Problem, tools: Path) -> None:
        self.problem, self.tools = problem, tools

    def generate(self, settings: Json) -> Kernel:
        entry = {"name": "gemm", "dtype": self.problem.routine.dtype, "layout": "column"}
        fixed: Json = {"transpose": "nt", "alpha": True, "beta": True, "align": 16}
        hints = {f"hint{size}": self.problem.size for size in "MNK"}
        target = "opencl_cpu" if self.problem.device.is_cpu else "opencl"
        config = {"target": target, "kernels": [entry | fixed | hints | settings]}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "config.json").write_text(json.dumps(config))
            run_tool(
                self.tools / "mcemm", Path(folder, "config.json"), "-o", Path(folder, "out.cl")
            )
            return Kernel.read(Path(folder, "out.manifest.json"), "")

    def build_default(self) -> Launch:
        return self.build({})

    def get_starts(self) -> list[Json]:
        config = self.generate({}).manifest["config"]
        keys = self.CPU_KEYS if self.problem.device.is_cpu else self.GPU_KEYS
        return [{key: config[key] for key in keys.split()}]

    def get_neighbours(self, settings: Json) -> Iterator[Json]:
        if self.problem.device.is_cpu:
            yield from scale(settings, [*self.CPU_KEYS.split(), "warpM warpN"])
            return
        moves = ["tileM", "tileN", "tileM tileN", "tileK", "tileK unroll", "unroll"]
        yield from scale(settings, [*moves, "threadM", "threadN", "tileM threadM", "tileN threadN"])
        yield from (settings | {"stages": stages} for stages in (0, 1, 2))
        yield settings | {"padding": 0 if settings["padding"] else 16}
        yield settings | {"prefetch": not settings["prefetch"]}

    def build(self, settings: Json) -> Launch:
        problem, kernel = self.problem, self.generate(settings)
        sizes = dict.fromkeys(("M", "N", "K", "lda", "ldb", "ldc", "ldd"), problem.size)
        values = sizes | {"alpha": problem.alpha.real, "alphaImag": problem.alpha.imag}
        values |= {"beta": problem.beta.real, "betaImag": problem.beta.imag}
        fields = kernel.manifest["params"]
        # The struct module aligns fields as C does.
        layout = "".join({"u32": "I", "f32": "f", "f64": "d"}[field["type"]] for field in fields)
        params = struct.pack(layout, *(values[field["name"]] for field in fields))
        bound = {**problem.buffers, "D": problem.buffers["C"]}
        (dispatch,) = kernel.manifest["dispatches"]
        return problem.device.build(
            kernel.source,
            dispatch["function"],
            [bound.get(name, params) for name in dispatch["bindings"]],
            [evaluate(count, sizes) for count in dispatch["threadgroups"]],
            dispatch["threadsPerThreadgroup"],
        )


class CLBlast:
    name = "CLBlast"
    COLUMN_MAJOR, PLAIN, TRANSPOSED = 102, 111, 112

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.library = ctypes.CDLL("libclblast.so.1")
        # Otherwise it would allocate room for padded copies in every call.
        matrix_bytes = (problem.size + 256) ** 2 * problem.normals.itemsize
        self.scratch = problem.device.allocate(3 * matrix_bytes)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise OpenCLError(f"{name} failed with status {status}")

    def pass_scalar(self, value: complex) -> object:
        routine = self.problem.routine
        real = c_double if routine.is_double else c_float

        class Pair(ctypes.Structure):
            _fields_ = (("real", real), ("imag", real))

        return Pair(value.real, value.imag) if routine.is_complex else real(value.real)

    def build_default(self) -> Launch:
        """It is the default only until the first `build` for this type."""
        problem, size = self.problem, c_size_t(self.problem.size)
        a, b, c = ((buffer, c_size_t(), size) for buffer in problem.buffers.values())
        alpha, beta = map(self.pass_scalar, (problem.alpha, problem.beta))
        name = f"CLBlast{problem.routine.name.capitalize()}WithTempBuffer"
        shape = (self.COLUMN_MAJOR, self.PLAIN, self.TRANSPOSED, size, size, size)
        rest = (byref(problem.device.queue), None, self.scratch)
        return lambda: self.call(name, *shape, alpha, *a, *b, beta, *c, *rest)

    def get_starts(self) -> list[Json]:
        """One that suits this kind of device, and its database's choice."""
        problem = self.problem
        if problem.device.is_cpu:
            # Beyond its own tuner's ranges: one thread, with 4x4 vectors of 64 bytes.
            width = 64 // problem.normals.itemsize
            tiles, side, is_staged = {"MWG": 4 * width, "NWG": 4, "KWI": 1, "VWM": width}, 1, 0
        else:
            tiles, side, is_staged = {"MWG": 64, "NWG": 64, "KWI": 2, "VWM": 4}, 8, 1
        threads = dict.fromkeys(("MDIMC", "NDIMC", "MDIMA", "NDIMB"), side)
        staged = dict.fromkeys(("SA", "SB", "STRM", "STRN"), is_staged)
        return [
            {"GEMMK": 0, "KREG": 1, "KWG": 16, "VWN": 4} | tiles | threads | staged,
            retrieve(self.library, problem.device.id, b"Xgemm", problem.routine.precision),
        ]

    def get_neighbours(self, settings: Json) -> Iterator[Json]:
        rows, columns = "MDIMC MDIMA", "NDIMC NDIMB"
        moves = ["MWG", "NWG", "KWG", "KWI", "VWM", "VWN", "MDIMA", "NDIMB", rows, columns]
        both = [f"MWG {rows}", f"NWG {columns}", f"MWG NWG {rows} {columns}", "MWG VWM"]
        if settings["GEMMK"]:
            yield from scale(settings, ["MWG", "NWG", "KREG", "VWM", "VWN", rows, columns, *both])
            return
        yield from scale(settings, moves + both)
        for keys in map(str.split, ("SA", "SB", "SA SB", "STRM", "STRN", "STRM STRN")):
            yield settings | {key: 1 - settings[key] for key in keys}

    def override(self, kernel: bytes, settings: Json) -> None:
        names = (c_char_p * len(settings))(*map(str.encode, settings))
        values = (c_size_t * len(settings))(*settings.values())
        where = (self.problem.device.id, kernel, self.problem.routine.precision)
        self.call("CLBlastOverrideParameters", *where, c_size_t(len(settings)), names, values)

    def build(self, settings: Json) -> Launch:
        s, threads = settings, settings["MDIMC"] * settings["NDIMC"]
        # The constraints of its own tuner, as (whole, part).
        divisions = [(s["KWG"], s["KWI"]), (16, s["VWM"]), (16, s["VWN"])]
        if s["GEMMK"]:
            divisions += [(s["KREG"], s["VWN"])]
        for side, loaders in (("M", s["MDIMA"]), ("N", s["NDIMB"])):
            tile, width = s[f"{side}WG"], s[f"VW{side}"]
            divisions += [(tile, s[f"{side}DIMC"] * width), (tile, loaders * width)]
            if not s["GEMMK"]:
                divisions += [(threads, loaders), (s["KWG"] * loaders, threads)]
        if any(whole % part for whole, part in divisions):
            raise BenchError("its sizes do not divide")
        self.override(b"GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE": 0})
        self.override(b"Xgemm", settings)
        return self.build_default()


def build_naive(problem: Problem) -> Launch:
    """One thread for each element, in f32."""
    scalars = [struct.pack("i", problem.size)]
    scalars += [struct.pack("f", value.real) for value in (problem.alpha, problem.beta)]
    return problem.device.build(
        Path(__file__).with_name("naive.cl").read_text(),
        "naive",
        [*problem.buffers.values(), *scalars],
        [problem.size // 16, problem.size // 16, 1],
        [16, 16, 1],
    )
