"""At a NaN, the jvp of layer_norm by its bias is NaN in the plain call, and finite under vmap."""

import torch

x, biases = torch.tensor([torch.nan, 1.0]), torch.ones(3, 2)


def f(bias):
    return torch.nn.functional.layer_norm(x, (2,), bias=bias)


def tangent(g, bias):
    return torch.func.jvp(g, (bias,), (bias,))[1]


plain, batched = tangent(f, biases[0]), tangent(torch.vmap(f), biases)[0]
assert torch.equal(batched.isnan(), plain.isnan()), f"loop {plain}, vmap {batched}"
