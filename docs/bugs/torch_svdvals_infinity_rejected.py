"""vmap(svdvals) raises for a matrix of infinities, where the plain call gives NaN.

So does matrix_rank, which calls it. The plain call on the whole batch does not raise.
"""

import torch

x = torch.full((2, 5, 5), torch.inf)

loop = torch.stack([torch.linalg.svdvals(lane) for lane in x])
batched = torch.vmap(torch.linalg.svdvals)(x)
torch.testing.assert_close(batched, loop, equal_nan=True)
