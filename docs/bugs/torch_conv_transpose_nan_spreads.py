"""A NaN in the weight of conv_transpose2d reaches more of the result under vmap.

The kernel for a batch of images differs from that for one, without vmap too.
"""

import torch

images, weight = torch.ones(2, 1, 2, 2), torch.ones(1, 2, 2, 4)
weight[0, 0, 0, 3] = torch.nan


def f(image):
    return torch.conv_transpose2d(image, weight, None, stride=2, padding=1, output_padding=1)


loop, batched = torch.stack([f(image) for image in images]), torch.vmap(f)(images)
counts = f"NaNs: loop {loop.isnan().sum()}, vmap {batched.isnan().sum()}"
assert torch.equal(batched.isnan(), loop.isnan()), counts
