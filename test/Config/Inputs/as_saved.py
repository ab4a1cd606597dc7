import subprocess

CLEAN = """{
  "target": "apple9",
  "defaults": {"tileM": 64, "alpha": 0.5, "activation": "gelu"},
  "matrix": {"dtype": ["f16"], "transpose": ["nt", "tn"]},
  "kernels": [{"bias": true}]
}
"""


def run(config):
    return subprocess.run(["mcemm", "-", "--print=ir"], input=config, capture_output=True)


def edit(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new).encode()


expected = run(CLEAN.encode()).stdout
assert expected.count(b"func.func") == 3 and b"apple9" in expected

for variant in [
    CLEAN.encode("utf-8-sig"),
    CLEAN.encode("utf-16"),
    edit("\n", "\r\n"),
    edit("\n", ' // a comment, with a " and a }\n'),
    edit(":", ": /* größe */"),
    "// größe\n".encode("latin-1") + CLEAN.encode(),
    CLEAN.encode() + b"// no final newline",
    edit("]", ",]"),
    edit("}\n", ",}\n"),
    edit("f16", "F16"),
    edit('"nt"', '"NT"'),
    edit("gelu", " GELU "),
    edit("apple9", "Apple9"),
    edit("64", "64.0"),
    edit("64", "6.4e1"),
    edit("0.5", "5E-1"),
    edit('["f16"]', '"f16"'),
    edit('[{"bias": true}]', '{"bias": true}'),
    edit('"target"', '"$schema": "config.schema.json", "target"'),
]:
    result = run(variant)
    assert (result.stdout, result.stderr) == (expected, b""), (variant, result.stderr)

# Lines are counted rightly in each form.
broken = "/* two\nlines */\n" + CLEAN.replace("bias", "bais")
for variant in [broken.encode("utf-16"), broken.replace("\n", "\r\n").encode("utf-8-sig")]:
    assert run(variant).stderr.startswith(b'<stdin>:7: error: unknown key "bais"'), variant
