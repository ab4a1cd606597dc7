# mcemm layers.json --emit=mlx && python with_mlx.py
# mypy: disable-error-code="import-not-found"
import layers_mlx as layers
import mlx.core as mx

x, w, b = mx.ones((3, 64)), mx.ones((32, 64)), mx.ones(32)

y = layers.linear(x, w, b)
row = layers.matmul(x[:1], w, "nt", "bias_relu", bias=b)  # Runs linear_one_row.
print(y[2, 31].item(), row[0, 0].item())  # 65.0 65.0
