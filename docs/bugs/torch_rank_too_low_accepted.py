"""The batch axis lets arguments of too low a rank pass an op's checks."""

import torch

tau = torch.tensor(0.5)


def f(x):
    return torch.linalg.householder_product(x, tau)


def is_rejected(call, *args):
    try:
        call(*args)
    except (IndexError, RuntimeError):
        return True
    return False


x = torch.ones(5, 5)
assert is_rejected(f, x[0])
assert is_rejected(torch.vmap(f), x), "vmap took five vectors for one matrix"
