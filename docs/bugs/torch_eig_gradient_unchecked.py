"""Under vmap, the backward of linalg.eig does not reject a loss that depends on the phase."""

import torch

rotation = torch.tensor([[0.0, -1.0], [1.0, 0.0]])
_, gradient = torch.func.vjp(lambda x: torch.linalg.eig(x).eigenvectors.imag, rotation)
cotangents = torch.ones(3, 2, 2)


def is_rejected(call, *args):
    try:
        call(*args)
    except RuntimeError:
        return True
    return False


assert is_rejected(gradient, cotangents[0])
assert is_rejected(torch.vmap(gradient), cotangents), "vmap gave a gradient"
