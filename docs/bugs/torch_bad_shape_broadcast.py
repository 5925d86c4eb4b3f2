"""Under vmap, some ops broadcast an argument whose shape they should reject."""

import torch


def f(x):
    return torch.select_scatter(x, torch.ones(4), 0, 0)


def is_rejected(call, *args):
    try:
        call(*args)
    except RuntimeError:
        return True
    return False


x = torch.zeros(2, 2, 3, 4)
assert is_rejected(f, x[0])
assert is_rejected(torch.vmap(f), x), "vmap spread a vector over a matrix"
