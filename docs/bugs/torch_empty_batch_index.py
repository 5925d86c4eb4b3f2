"""Indexing with an empty batch of indices, beside another index, raises."""

import torch

x = torch.ones(5, 5)
rows = torch.tensor([0, 1, 2])
columns = torch.zeros(3, 0, dtype=torch.int64)

batched = torch.vmap(lambda column: x[rows, column], in_dims=1)(columns)
assert batched.shape == (0, 3), batched.shape
