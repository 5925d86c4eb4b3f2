"""vmap(index_put) trips an internal assertion for a mask of rank 0."""

import torch

x, mask, values = torch.zeros(2), torch.tensor(False), torch.ones(2)

x.index_put((mask,), values[0])
torch.vmap(lambda value: x.index_put((mask,), value))(values)
