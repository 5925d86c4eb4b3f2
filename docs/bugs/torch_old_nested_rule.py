"""PyTorch 2.5: nested vmap over a rule given to register_vmap trips an internal assertion."""

import torch


@torch.library.custom_op("bugs::double", mutates_args=())
def double(x: torch.Tensor) -> torch.Tensor:
    return 2 * x


double.register_vmap(lambda info, in_dims, x: (2 * x, in_dims[0]))

x = torch.ones(2, 2, 3)
assert torch.equal(torch.vmap(torch.vmap(double))(x), 2 * x)
