"""instance_norm raises on an empty batch of running statistics.

The rule folds the batch into the channels, and the kernel rejects an input with none.
"""

import torch

x = torch.arange(24.0).reshape(2, 3, 4)


def f(mean, variance):
    return torch.nn.functional.instance_norm(x, mean, variance)


batched = torch.vmap(f)(torch.zeros(0, 3), torch.ones(0, 3))
assert batched.shape == (0, 2, 3, 4), batched.shape
