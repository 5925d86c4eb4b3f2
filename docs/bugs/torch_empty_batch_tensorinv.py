"""The jvp of linalg.tensorinv trips an internal assertion on an empty batch of tangents."""

import torch

x = torch.eye(12).reshape(2, 2, 3, 12, 1)


def f(tangent):
    return torch.func.jvp(lambda x: torch.linalg.tensorinv(x, ind=3), (x.clone(),), (tangent,))[1]


f(x)
torch.vmap(f)(torch.ones(0, *x.shape))
