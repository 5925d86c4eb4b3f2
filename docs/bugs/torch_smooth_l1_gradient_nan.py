"""At a NaN, the gradient of smooth_l1_loss is NaN in the plain call, and 0 under vmap."""

import torch

gradient = torch.func.grad(torch.nn.functional.smooth_l1_loss)
x, target = torch.full((2, 1), torch.nan), torch.zeros(2, 1)

plain, batched = gradient(x[0], target[0]), torch.vmap(gradient)(x, target)
assert batched[0].isnan() == plain.isnan(), f"loop {plain}, vmap {batched[0]}"
