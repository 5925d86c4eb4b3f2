"""median and nanmedian along an expanded axis read other lanes, and past the end.

The fault is the CPU kernel's, which takes the stride 0 for 1: torch.median(x, 1) shows it too.
"""

import torch

x = torch.tensor([[1.0], [2.0], [3.0], [4.0]]).expand(4, 3)


def f(lane):
    return torch.nanmedian(lane, dim=0).values


loop = torch.stack([f(lane.contiguous()) for lane in x])
batched = torch.vmap(f)(x)
assert torch.equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
