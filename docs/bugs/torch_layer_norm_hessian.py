"""In the Hessian of layer_norm, the derivative of the weight's gradient by the input is wrong.

It is so wherever the backward gets a batch of cotangents, as in jacrev, and is differentiated.
"""

import torch

x, weight = torch.tensor([1.0, 2.0, 4.0]), torch.ones(3)


def loss(x, weight):
    return torch.nn.functional.layer_norm(x, (3,), weight).sum()


plain = torch.autograd.functional.hessian(loss, (x, weight))[1][0]
batched = torch.func.hessian(loss, (0, 1))(x, weight)[1][0]
assert torch.allclose(batched, plain, atol=1e-4), f"loop {plain.tolist()}, vmap {batched.tolist()}"
