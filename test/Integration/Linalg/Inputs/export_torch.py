"""Prints torch.mlir. Needs the packages torch and torch-mlir, which the tests do not."""

from importlib.metadata import version

import torch
import torch.nn.functional as F
from torch.export import Dim
from torch_mlir import fx


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *arguments):
        return self.function(*arguments)


def mlp(x, w1, b1, w2, b2):
    return x + F.linear(F.gelu(F.linear(x, w1, b1)), w2, b2)


def linear_gelu_residual(x, w, b, residual):
    return F.gelu(F.linear(x, w, b), approximate="tanh") + residual


def swiglu(x, gate, up, down):
    return F.linear(F.silu(F.linear(x, gate)) * F.linear(x, up), down)


def scores(q, k):
    return torch.relu(q @ k.transpose(-1, -2) * 0.125)


def export(name, function, shapes, dtype=torch.float32, dynamic=None):
    module = fx.export_and_import(
        Model(function),
        *(torch.zeros(shape, dtype=dtype) for shape in shapes),
        output_type="linalg-on-tensors",
        dynamic_shapes=dynamic and (dynamic,),
        func_name=name,
    )
    print(module.body.operations[0].get_asm(use_local_scope=True), end="\n\n")


print(f"// Made by export_torch.py with torch {version('torch')}", end="")
print(f" and torch-mlir {version('torch-mlir')}.\n")
weights = [(40, 24), (40,), (24, 40), (24,)]
rows = {0: Dim("rows")}
export("mlp", mlp, [(2, 9, 24), *weights])
export("mlp_f16", mlp, [(2, 9, 24), *weights], torch.float16)
export("mlp_dynamic", mlp, [(9, 24), *weights], dynamic=(rows, None, None, None, None))
export("linear_bf16", linear_gelu_residual, [(1, 9, 24), *weights[:2], (1, 9, 40)], torch.bfloat16)
export(
    "linear_dynamic",
    linear_gelu_residual,
    [(2, 9, 24), *weights[:2], (2, 9, 40)],
    dynamic=(rows, None, None, rows),
)
export("swiglu", swiglu, [(2, 9, 24), (40, 24), (40, 24), (24, 40)])
export("scores", scores, [(2, 3, 9, 16), (2, 3, 11, 16)])
