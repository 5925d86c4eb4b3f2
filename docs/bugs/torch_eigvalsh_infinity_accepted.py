"""vmap(eigvalsh) gives NaN for a matrix that the plain call rejects."""

import torch

x = torch.ones(2, 3, 3)
x[0, 1, 1] = torch.inf


def is_rejected(call, *args):
    try:
        call(*args)
    except (IndexError, RuntimeError):
        return True
    return False


assert is_rejected(torch.linalg.eigvalsh, x[0])
assert is_rejected(torch.vmap(torch.linalg.eigvalsh), x), torch.vmap(torch.linalg.eigvalsh)(x)
