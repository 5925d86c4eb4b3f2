"""vmap(select_scatter) multiplies the gradient of the source by the extent of the axis."""

import torch

x, sources = torch.zeros(5, 3), torch.ones(2, 3)


def f(source):
    return x.select_scatter(source, 0, 2)


loop = torch.func.grad(lambda sources: sum(f(source).sum() for source in sources))(sources)
batched = torch.func.grad(lambda sources: torch.vmap(f)(sources).sum())(sources)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
