# mcemm layers.json --emit=torch && python with_torch.py
# mypy: disable-error-code="import-not-found"
import layers_torch as layers
import torch

x = torch.ones(3, 64, device="mps")
w = torch.ones(32, 64, device="mps")
b = torch.ones(32, device="mps")

y = layers.linear(x, w, b)
row = layers.matmul(x[:1], w, "nt", "bias_relu", bias=b)  # Runs linear_one_row.
print(y[2, 31].item(), row[0, 0].item())  # 65.0 65.0
