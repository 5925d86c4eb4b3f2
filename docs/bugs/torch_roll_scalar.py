"""vmap(roll) of a scalar, with no dims, rolls the batch itself."""

import torch

x = torch.tensor([1.0, 2.0, 3.0])

loop = torch.stack([lane.roll(1) for lane in x])
batched = torch.vmap(lambda lane: lane.roll(1))(x)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
