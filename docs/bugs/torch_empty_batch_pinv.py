"""For an empty batch of matrices, pinv loses an outer batch of tolerances."""

import torch

matrices = torch.ones(0, 3, 3)
tolerances = torch.tensor([0.1, 0.2])


def f(rtol):
    return torch.vmap(lambda matrix: torch.linalg.pinv(matrix, rtol=rtol))(matrices)


loop = torch.stack([f(rtol) for rtol in tolerances])
batched = torch.vmap(f)(tolerances)
assert batched.shape == loop.shape, f"loop {loop.shape}, vmap {batched.shape}"
