"""Under vmap, a clone keeps the batch axis innermost, so view_as_complex rejects its strides."""

import torch

x = torch.ones(5, 2, 3)


def f(x):
    return torch.view_as_complex(x.clone())


loop = torch.stack([f(lane) for lane in x.unbind(2)])
assert torch.equal(torch.vmap(f, in_dims=2)(x), loop)
