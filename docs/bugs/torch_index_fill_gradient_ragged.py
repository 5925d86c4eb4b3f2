"""vmap of the gradient of index_fill by its value raises if the lanes repeat indices unequally.

The formula calls unique, whose results the fallback cannot stack.
"""

import torch

x, indices, value = torch.zeros(3), torch.tensor([[0, 1], [2, 2]]), torch.tensor(1.0)


def gradient(index):
    return torch.func.grad(lambda value: x.index_fill(0, index, value).sum())(value)


for index in indices:
    gradient(index)
torch.vmap(gradient)(indices)
