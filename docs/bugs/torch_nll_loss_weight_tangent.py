"""The jvp of nll_loss by its class weights is 0 in the plain call, but not under vmap.

The plain call drops the tangent with no error. The rule is made of ops that keep it.
"""

import torch

scores, target, weights = torch.ones(2, 2, 3), torch.tensor([0, 1]), torch.ones(2, 3)


def f(scores, weights):
    return torch.nn.functional.nll_loss(scores, target, weights, reduction="sum")


def tangent(g, scores, weights):
    return torch.func.jvp(lambda weights: g(scores, weights), (weights,), (weights,))[1]


loop = torch.stack([tangent(f, *lane) for lane in zip(scores, weights)])
batched = tangent(torch.vmap(f), scores, weights)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
