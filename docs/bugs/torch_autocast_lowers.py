"""Under autocast, a product that stays f32 is batched as a matmul, and so computed in bf16."""

import torch

x = torch.full((2, 3), 1.001)

with torch.autocast("cpu", dtype=torch.bfloat16):
    plain, batched = torch.dot(x[0], x[0]), torch.vmap(torch.dot)(x, x)
assert batched.dtype == plain.dtype, f"loop {plain}, vmap {batched}"
