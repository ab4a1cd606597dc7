"""Generates kernels at run time from Python, with ctypes alone.

usage: generate_kernels.py LIBMCEMM MODEL.mlir
"""

import ctypes
import json
import sys
from pathlib import Path
from typing import Any


class StringRef(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("length", ctypes.c_size_t))


class Handle(ctypes.Structure):
    _fields_ = (("ptr", ctypes.c_void_p),)


class Diagnostic(ctypes.Structure):
    _fields_ = (
        ("severity", ctypes.c_int),
        ("file", StringRef),
        ("line", ctypes.c_uint32),
        ("column", ctypes.c_uint32),
        ("message", StringRef),
    )


Handler = ctypes.CFUNCTYPE(None, ctypes.POINTER(Diagnostic), ctypes.c_void_p)


def compile_mlir(library: ctypes.CDLL, text: bytes) -> tuple[str, Any]:
    """Returns the Metal source and the manifest, or raises ValueError."""
    library.mcemmCompileMLIR.restype = Handle
    library.mcemmCompilationGetSource.restype = StringRef
    library.mcemmCompilationGetManifest.restype = StringRef
    messages: list[str] = []

    def collect(diagnostic: Any, _: int) -> None:
        message = diagnostic.contents.message.data.decode(errors="replace")
        messages.append(f"line {diagnostic.contents.line}: {message}")

    kernels = library.mcemmCompileMLIR(StringRef(text, len(text)), Handle(), Handler(collect), None)
    if not kernels.ptr:
        raise ValueError("\n".join(messages))
    source = library.mcemmCompilationGetSource(kernels).data.decode()
    manifest = json.loads(library.mcemmCompilationGetManifest(kernels).data)
    library.mcemmCompilationDestroy(kernels)
    return source, manifest


if __name__ == "__main__":
    source, manifest = compile_mlir(ctypes.CDLL(sys.argv[1]), Path(sys.argv[2]).read_bytes())
    for kernel in manifest["kernels"]:
        print(kernel["name"], "has", len(kernel["dispatches"]), "dispatches")
    print(source)
