"""PyTorch 2.14.1: vmap(grid_sample) at in_dims=(1, 0) splits its result by the wrong extent."""

import torch

images = torch.ones(3, 2, 1, 1, 1)
grids = torch.zeros(2, 3, 1, 1, 2)


def f(image, grid):
    return torch.nn.functional.grid_sample(image, grid, align_corners=True)


loop = torch.stack([f(*lane) for lane in zip(images.unbind(1), grids)])
batched = torch.vmap(f, in_dims=(1, 0))(images, grids)
assert batched.shape == loop.shape, f"loop {loop.shape}, vmap {batched.shape}"
