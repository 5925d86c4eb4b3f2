"""Rules that loop over the lanes, as block_diag's does, raise on an empty batch."""

import torch

batched = torch.vmap(lambda x: torch.block_diag(x, x))(torch.ones(0, 2, 3))
assert batched.shape == (0, 4, 6), batched.shape
