"""An empty batch of weights becomes a weight with no channels, which a convolution rejects."""

import torch

x, weights = torch.ones(1, 4), torch.ones(0, 1, 2, 3)

batched = torch.vmap(lambda weight: torch.conv_transpose1d(x, weight))(weights)
assert batched.shape == (0, 2, 6), batched.shape
