"""vmap(select_scatter) raises for a source of another dtype, which the plain call converts."""

import torch

x, rows = torch.zeros(3, 3), torch.ones(2, 3, dtype=torch.float64)

x.select_scatter(rows[0], 0, 0)
torch.vmap(lambda row: x.select_scatter(row, 0, 0))(rows)
