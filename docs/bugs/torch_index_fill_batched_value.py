"""If only its value is batched, index_fill gives all lanes the last one's."""

import torch

x = torch.zeros(3)
index = torch.tensor([0])
values = torch.tensor([1.0, 2.0])

loop = torch.stack([x.index_fill(0, index, value) for value in values])
batched = torch.vmap(lambda value: x.index_fill(0, index, value))(values)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}, x {x.tolist()}"
