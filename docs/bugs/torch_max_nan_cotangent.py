"""A NaN in the cotangent of max reaches one element in the plain call, and all in a batch."""

import torch

x, cotangents = torch.tensor([1.0, 2.0], requires_grad=True), torch.tensor([torch.nan])

(plain,) = torch.autograd.grad(x.max(), x, cotangents[0])
(batched,) = torch.autograd.grad(x.max(), x, cotangents, is_grads_batched=True)
assert torch.equal(batched[0].isnan(), plain.isnan()), f"loop {plain}, vmap {batched[0]}"
