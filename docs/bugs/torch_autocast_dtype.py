"""Under autocast, a batched linear layer gives f32 where a plain one gives bf16."""

import torch

layer, rows = torch.nn.Linear(5, 3), torch.ones(2, 5)

with torch.autocast("cpu", dtype=torch.bfloat16):
    plain, batched = layer(rows[0]), torch.vmap(layer)(rows)
assert batched.dtype == plain.dtype, batched.dtype
