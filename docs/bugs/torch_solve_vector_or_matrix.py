"""vmap(linalg.solve) may take a vector for a matrix, or a batch of vectors for one matrix.

The op tells the two apart by their shapes, which the batch axis changes. At most sizes it raises.
"""

import torch

a = torch.eye(2) * torch.arange(1.0, 5.0).reshape(2, 2, 1, 1)
b = torch.tensor([12.0, 24.0])

loop = torch.stack([torch.linalg.solve(lane, b) for lane in a])
batched = torch.vmap(lambda lane: torch.linalg.solve(lane, b))(a)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
