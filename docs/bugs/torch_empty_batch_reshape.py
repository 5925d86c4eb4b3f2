"""On an empty batch, reshape cannot infer -1, though one lane determines it."""

import torch

batched = torch.vmap(lambda x: x.reshape(-1))(torch.ones(0, 2, 3))
assert batched.shape == (0, 6), batched.shape
