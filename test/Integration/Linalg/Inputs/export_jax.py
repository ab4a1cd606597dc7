"""Prints jax.mlir. Needs the packages jax and iree-base-compiler, which the tests do not."""

import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import jax
import jax.numpy as jnp

IREE_OPT = [
    Path(sys.executable).with_name("iree-opt"),
    "--iree-stablehlo-input-transformation-pipeline",
    "--mlir-print-local-scope",
]


def export(name, function, *shapes):
    """Each shape is of f32, unless it ends in a type."""
    arguments = [
        jax.ShapeDtypeStruct(shape[:-1], shape[-1])
        if isinstance(shape[-1], str)
        else jax.ShapeDtypeStruct(shape, "float32")
        for shape in shapes
    ]
    text = jax.jit(function).lower(*arguments).as_text()
    text = subprocess.run(IREE_OPT, input=text, capture_output=True, text=True, check=True).stdout
    body = re.sub(r"(?m)^  ", "", "\n".join(text.strip().split("\n")[1:-1]))
    print(body.replace("public @main", f"@{name}"), end="\n\n")


def rms_norm(x, gain):
    return x * jax.lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + 1e-6) * gain


def layer_norm(x, gain, bias):
    return (x - x.mean(-1, keepdims=True)) / jnp.sqrt(x.var(-1, keepdims=True) + 1e-5) * gain + bias


def attention(x, wq, wk, wv, wo):
    q, k, v = (jnp.einsum("btc,chd->bthd", x, w) for w in (wq, wk, wv))
    scores = jnp.einsum("bthd,bshd->bhts", q, k) / jnp.sqrt(q.shape[-1])
    scores = jnp.where(jnp.tril(jnp.ones(scores.shape[-2:], bool)), scores, -1e30)
    mixed = jnp.einsum("bhts,bshd->bthd", jax.nn.softmax(scores), v)
    return jnp.einsum("bthd,hdc->btc", mixed, wo)


def swiglu(x, packed):
    gate, up = jnp.split(x @ packed, 2, -1)
    return jax.nn.silu(gate) * up


def block(x, gain1, wq, wk, wv, wo, gain2, packed, down):
    x = x + attention(rms_norm(x, gain1), wq, wk, wv, wo)
    return x + swiglu(rms_norm(x, gain2), packed) @ down


def masked(fill):
    return lambda q, k, v, mask: jax.nn.softmax(jnp.where(mask, q @ k.mT, fill)) @ v


def interleaved_rope(x, cos, sin):
    even, odd = x[..., ::2], x[..., 1::2]
    return jnp.stack([even * cos - odd * sin, even * sin + odd * cos], -1).reshape(x.shape)


def four_bits(x, codes, scales):
    w = jnp.stack([codes & 15, codes >> 4], -1).reshape(len(codes), -1)
    return x @ ((w.astype(x.dtype) - 8) * scales[:, None]).T


print(f"// Made by export_jax.py with jax {version('jax')}", end="")
print(f" and iree-base-compiler {version('iree-base-compiler')}.\n")
x, gain, into_heads = (2, 12, 32), (32,), (32, 2, 8)
layer = [into_heads] * 3 + [(2, 8, 32)]
export("norm_linear", lambda x, g, w: rms_norm(x, g) @ w, x, gain, (32, 40))
export("layer_norm_linear", lambda x, g, b, w: layer_norm(x, g, b) @ w, x, gain, gain, (32, 40))
export("log_softmax", jax.nn.log_softmax, (5, 70))
export("argmax", lambda x, w: jnp.argmax(x @ w, -1), (3, 32), (32, 200))
export("embedding", lambda table, ids: table[ids], (50, 32), (2, 9, "int32"))
export("rope", interleaved_rope, (2, 9, 16), (9, 8), (9, 8))
export("swiglu", swiglu, x, (32, 48))
export("int8", lambda x, w, s: x @ (w * s[:, None]).T, (1, 64), (40, 64, "int8"), (40,))
export("four_bits", four_bits, (12, 64), (40, 32, "int8"), (40,))
for batch in 1, 2:
    cache = (batch, 40, 3, 16)
    export(
        f"scores{batch}", lambda q, k: jnp.einsum("bthd,bshd->bhts", q, k), (batch, 1, 3, 16), cache
    )
    export(
        f"mix{batch}", lambda p, v: jnp.einsum("bhts,bshd->bthd", p, v), (batch, 3, 1, 40), cache
    )
export("attention", attention, x, *layer)
export("block", block, x, gain, *layer, gain, (32, 48), (24, 32))
export("block_of_one_token", block, (1, 1, 32), gain, *layer, gain, (32, 48), (24, 32))
for name, fill in ("finite_mask", -1e9), ("infinite_mask", -jnp.inf):
    export(name, masked(fill), (2, 40, 8), (2, 3, 8), (2, 3, 8), (40, 3, "bool"))
export(
    "grouped",
    lambda q, k, v: jax.nn.dot_product_attention(q, k, v, is_causal=True),
    (2, 12, 4, 8),
    *[(2, 12, 2, 8)] * 2,
)
