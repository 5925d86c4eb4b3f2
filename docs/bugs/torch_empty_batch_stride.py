"""view_as_complex rejects an empty batch for the stride of the batch axis.

That stride addresses nothing, and a batch of one with the same strides is accepted.
"""

import torch

for size in (1, 0):
    batched = torch.vmap(torch.view_as_complex, in_dims=2)(torch.ones(5, 2, size))
    assert batched.shape == (size, 5), batched.shape
    print("accepted a batch of", size, flush=True)
