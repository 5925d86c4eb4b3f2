"""Under vmap, layer_norm of f16 with f32 weights gives f32, where the plain call gives f16.

The rule applies the weights by a product of its own, which promotes.
"""

import torch

x, weight = torch.ones(2, 3, dtype=torch.float16), torch.ones(3)


def f(x, bias):
    return torch.nn.functional.layer_norm(x, (3,), weight, bias)


plain, batched = f(x[0], weight), torch.vmap(f)(x, torch.ones(2, 3))
assert batched.dtype == plain.dtype, f"loop {plain.dtype}, vmap {batched.dtype}"
