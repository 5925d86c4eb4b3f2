"""vmap(linspace) overflows on the way, between ends for which the plain call is finite."""

import torch

starts = torch.tensor([-3e38, -2e38])

loop = torch.stack([torch.linspace(start, 0, 5) for start in starts])
batched = torch.vmap(lambda start: torch.linspace(start, 0, 5))(starts)
assert torch.allclose(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
