"""A binary op raises IndexError on an empty batch of scalars."""

import torch

x = torch.ones(3)
scales = torch.ones(0)

batched = torch.vmap(lambda scale: x * scale)(scales)
assert batched.shape == (0, 3), batched.shape
