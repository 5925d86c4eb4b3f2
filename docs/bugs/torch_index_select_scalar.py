"""vmap(index_select) along a negative axis repeats its result if the index is a batched scalar."""

import torch

x, index = torch.tensor([10.0, 20.0, 30.0]), torch.tensor([1, 2])

loop = torch.stack([x.index_select(-1, i) for i in index])
batched = torch.vmap(lambda i: x.index_select(-1, i))(index)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
