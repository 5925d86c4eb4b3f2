"""With an inner extent of 0, the plain addmv does not broadcast its first argument. vmap does."""

import torch

plain = torch.addmv(torch.tensor(1.0), torch.ones(2, 0), torch.ones(0))
assert plain.shape == (2,), plain.shape
