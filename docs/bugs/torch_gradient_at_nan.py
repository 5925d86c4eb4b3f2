"""At a NaN, the gradient of relu6 is 1 for a scalar and 0 for a batch of them.

The kernel's vectorised loop differs from its plain one, without vmap too.
"""

import torch

gradient, x = torch.func.grad(torch.nn.functional.relu6), torch.full((64,), torch.nan)

plain, batched = gradient(x[0]), torch.vmap(gradient)(x)
assert batched[0] == plain, f"loop {plain}, vmap {batched[0]}"
