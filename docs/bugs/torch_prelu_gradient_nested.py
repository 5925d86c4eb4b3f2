"""Under nested vmap, the gradient of prelu is wrong if the levels batch different operands.

That is silent where the batch sizes are equal, and else it raises, as vmap(jacrev(prelu)) does.
"""

import torch

xs, weights = -torch.ones(2, 1), torch.tensor([2.0, 3.0])
cotangents = torch.tensor([[1.0, 10.0], [100.0, 1000.0]])[..., None]


def gradients(x, weight, cotangents):
    _, vjp = torch.func.vjp(torch.prelu, x, weight)
    return torch.vmap(vjp)(cotangents)[0]


loop = torch.stack([gradients(*lane) for lane in zip(xs, weights, cotangents)])
batched = torch.vmap(gradients)(xs, weights, cotangents)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
