"""The gradient of cdist is wrong if the cotangent alone is batched, as it is in jacrev.

With a batch of no cotangents the process is killed by a segmentation fault.
"""

import torch

x, y = torch.tensor([[0.0], [5.0]]), torch.tensor([[1.0], [2.0]])

plain = torch.autograd.functional.jacobian(lambda x: torch.cdist(x, y), x)
batched = torch.func.jacrev(torch.cdist)(x, y)
assert torch.equal(batched, plain), f"loop {plain.flatten()}, vmap {batched.flatten()}"
