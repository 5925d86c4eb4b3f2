"""vmap(batch_norm) may leave the running statistics as they were.

It does if their batch axis is not the first, or if only one of the two is batched.
"""

import torch

x = torch.tensor([[1.0, 2.0, 3.0], [3.0, 4.0, 5.0]])


def f(mean, variance):
    return torch.nn.functional.batch_norm(x, mean, variance, training=True, momentum=1.0)


means = [torch.zeros(3), torch.zeros(3)]
for mean in means:
    f(mean, torch.ones(3))
loop = torch.stack(means, dim=1)
batched = torch.zeros(3, 2)
torch.vmap(f, in_dims=1)(batched, torch.ones(3, 2))
assert torch.equal(batched, loop), f"running means: loop {loop.tolist()}, vmap {batched.tolist()}"
