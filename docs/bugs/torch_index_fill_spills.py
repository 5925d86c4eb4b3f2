"""Under vmap, index_fill with the index -1 writes into the previous lane.

An index equal to the extent is accepted too, and writes into the next lane.
"""

import torch

x = torch.zeros(2, 3)
index = torch.tensor([[0], [-1]])


def f(x, index):
    return x.index_fill(0, index, 1.0)


loop = torch.stack([f(*lane) for lane in zip(x, index)])
batched = torch.vmap(f)(x, index)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
