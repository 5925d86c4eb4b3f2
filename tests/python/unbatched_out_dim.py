"""PyTorch before 2.14: an output that nothing batched reaches gets its batch axis in front.

With out_dims=-1 in place of 1, it corrupts the heap.
"""

import torch

constant = torch.tensor([1.0, 2.0])

loop = torch.stack([constant, constant], 1)
batched = torch.vmap(lambda _: constant, out_dims=1)(torch.zeros(2))
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
