"""native_batch_norm takes weights of any length, and its rule then broadcasts the result."""

import torch

x, two, biases = torch.tensor([[1.0], [-2.0]]), torch.ones(2), torch.ones(3, 2)


def f(bias):  # x has one channel
    return torch.native_batch_norm(x, two, bias, None, None, True, 0.1, 1e-5)[0]


plain, batched = f(biases[0]), torch.vmap(f)(biases)
assert batched.shape[1:] == plain.shape, f"loop {plain.shape}, vmap {batched.shape[1:]}"
