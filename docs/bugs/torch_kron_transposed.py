"""kron raises if only one operand is transposed, without vmap. With vmap it may not."""

import torch

x = torch.ones(3, 3)
torch.kron(x.T, x)
