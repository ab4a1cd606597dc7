"""The package on NumPy arrays, on a real OpenCL driver."""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import attention_cases
import cases
import ml_dtypes
import numpy as np
import pyopencl as cl
from python_cases import ints, refused

import mcemm
from mcemm import _products


def make(array, dtype="float32"):
    return np.array(array, dtype)


def read(array):
    return array.astype(np.float32)


def check(result, expected):
    np.testing.assert_array_equal(result, expected, strict=True)


def check_types():
    a, b = ints(5, 7), ints(7, 3)
    for left, right in ("f4", "f2"), ("i4", "f4"), ("c8", "f4"), (">f4", "f4"):
        check(mcemm.matmul(a.astype(left), b.astype(right)), a.astype(left) @ b.astype(right))
    y = mcemm.matmul(a.astype(ml_dtypes.bfloat16), b.astype(ml_dtypes.bfloat16))
    check(y, (a @ b).astype(ml_dtypes.bfloat16))
    assert type(mcemm.matmul(a[0], a[0])) is np.float32

    check(mcemm.matmul(a, b, out=np.empty((5, 3))), (a @ b).astype(float))
    with refused(TypeError, "out is int32"):
        mcemm.matmul(a, b, out=np.empty((5, 3), np.int32))
    with refused(ValueError, "out is read-only"):
        mcemm.matmul(a, b, out=np.broadcast_to(np.float32(0), (5, 3)))


def check_views_stay_in_place():
    a, b, out = ints(4, 9, 12)[::2, 1:6, 2:9], ints(8, 10)[1:4, :7].T, ints(2, 5, 3)
    with (
        mock.patch.object(cl, "Buffer", wraps=cl.Buffer) as buffers,
        mock.patch.object(cl, "SVM", wraps=cl.SVM) as shared,  # What Intel's driver is given.
    ):
        mcemm.matmul(a, b, out=out)
    check(out, a @ b)
    calls = buffers.call_args_list + shared.call_args_list
    bound = [np.frombuffer(call.args[-1], np.uint8).ctypes.data for call in calls]
    assert bound == [x.ctypes.data for x in (a, b, out)]


def check_cache():
    """No kernel runs, so the driver builds none."""
    x, w = ints(4096, 24), ints(12, 24)
    with (
        mock.patch.object(_products, "compile_text", wraps=_products.compile_text) as spy,
        mock.patch("mcemm._launcher.opencl._OpenCLProgram.launch"),
    ):
        for m in range(1, 4097):
            mcemm.linear(x[:m], w)
    assert 1 < spy.call_count <= 6, spy.call_count
    for config, target in (call.args for call in spy.call_args_list):
        assert target == "opencl_cpu" and b'"align": 16' in config


def check_threads():
    def work(seed):
        a, b = np.random.default_rng(seed).integers(-3, 4, (2, 20 + seed % 9, 21)).astype("f4")
        check(mcemm.linear(a, b), a @ b.T)

    sys.setswitchinterval(1e-6)
    with (
        mock.patch.object(_products, "compile_text", wraps=_products.compile_text) as spy,
        ThreadPoolExecutor(8) as pool,
    ):
        list(pool.map(work, range(400)))
    sys.setswitchinterval(5e-3)
    assert spy.call_count == 1, spy.call_count


def check_weights():
    codes, scales, biases = np.zeros((5, 8), np.uint32), ints(5, 1), ints(5, 1)
    with refused(ValueError, "w has shape (5, 8), but scales of shape (5, 1), with bits=8"):
        mcemm.Weights.from_mlx(codes, scales, biases, bits=8)
    with refused(ValueError, '"bits" is 7'):
        mcemm.Weights.from_mlx(codes, scales, biases, bits=7)
    with refused(TypeError, "mode 'affine' needs biases"):
        mcemm.Weights.from_mlx(codes, scales)
    with refused(TypeError, "mode 'mxfp4' has no biases"):
        mcemm.Weights.from_mlx(codes, scales, biases, mode="mxfp4")
    with refused(TypeError, "scales is float32, but mode 'mxfp4' needs uint8"):
        mcemm.Weights.from_mlx(codes, scales, mode="mxfp4")
    with refused(ValueError, '"mlx_mxfp6", which is unsupported'):
        mcemm.Weights.from_mlx(codes, scales, mode="mxfp6")
    with refused(TypeError, "w is float32, not uint32"):
        mcemm.Weights.from_mlx(scales, scales, biases)
    with refused(TypeError, "Weights need x of"):
        mcemm.linear(np.ones(64), mcemm.Weights.from_mlx(codes, scales, biases))
    norm, indices = cases.read_gguf(norm=(ints(8), "F32"), ids=(np.ones((2, 2), "i4"), "I32"))
    with refused(ValueError, "tensor norm has shape (8,), not N x K"):
        mcemm.Weights.from_gguf(norm)
    with refused(ValueError, "tensor ids is I32"):
        mcemm.Weights.from_gguf(indices)


def check_compile():
    text = '\ufeff// A layer {\n/* é */ {"defaults": {"name": "f", "dtype": "f16", "hintM": 4},}'
    module = mcemm.compile(text)
    assert list(module) == ["f"] and module.manifest["target"] == "apple7"
    assert "metal_stdlib" in module.source
    assert "metal_stdlib" not in mcemm.compile(text, "opencl").source
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "é.json").write_text(text[1:], "utf-16")
        assert mcemm.compile(f"{folder}/é.json").source == module.source
    with refused(mcemm.CompileError, "<config>:2: error:"):
        mcemm.compile('{"defaults":\n {"dtype": "f17"}}')
    with refused(mcemm.CompileError, "<mlir>:1:"):
        mcemm.compile("func.func @f(")
    with refused(mcemm.CompileError, "apple8"):
        mcemm.compile(text, "apple8")
    with refused(KeyError, "there are ['f']"):
        module["g"]
    with refused(TypeError, "kernels for apple9 cannot take a NumPy array"):
        mcemm.compile(text, "apple9")["f"](ints(2, 2), ints(2, 2))
    with refused(TypeError, "f: A is float32, not float16"):
        module["f"](ints(2, 2), ints(2, 2))

    # The arrays choose the target, unless the input names one that suits them.
    a = ints(4, 4).astype(float)
    check(mcemm.compile({"defaults": {"name": "f", "dtype": "f64", "M": 4}})["f"](a, a), a @ a)
    with refused(mcemm.CompileError, "f64"):
        mcemm.compile({"target": "apple7", "defaults": {"dtype": "f64"}})
    module = mcemm.compile({"target": "opencl", "defaults": {"name": "f"}})
    with mock.patch("mcemm._module.compile_text", side_effect=AssertionError):
        assert module["f"](ints(0, 0), ints(0, 0)).shape == (0, 0)

    source = Path(cases.__file__).parents[2] / "Target/Host/Inputs/functions.mlir"
    x, w = ints(3, 2, 64), ints(64, 2)
    check(mcemm.compile(source.read_text())["batch"](x, w), x @ w)


def check_everything():
    x, w, bias = ints(5, 16) / 2, ints(8, 16) / 2, ints(8)
    for name, activate in cases.ACTIVATIONS.items():
        expected = activate(x.astype(float) @ w.T + bias)
        np.testing.assert_allclose(mcemm.linear(x, w, bias, name), expected, 1e-5, 1e-6)
    x = ints(3, 64)
    for kind in "Q8_0", "Q5_0", "MXFP4", "F16", "F32":
        (w, values), (up, up_values) = (cases.quantize(kind, 5, 64) for _ in range(2))
        expected = (x @ values.T) * (x @ up_values.T)
        np.testing.assert_allclose(mcemm.linear(x, w, up=up), expected, 1e-4, 1e-3)


host = sys.modules[__name__]
check_threads()
check_cache()
cases.check_results(host)
cases.check_refusals(host, ValueError, TypeError)
check_types()
check_views_stay_in_place()
check_weights()
check_compile()
attention_cases.check_results(host, "--everything" in sys.argv)
attention_cases.check_refusals(host, ValueError)
if "--everything" in sys.argv:
    check_everything()
assert "torch" not in sys.modules and "mlx" not in sys.modules
