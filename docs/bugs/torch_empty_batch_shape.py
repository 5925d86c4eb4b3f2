"""On an empty batch, a rule that folds the batch into an axis loses its extent."""

import torch

images = torch.ones(0, 5, 1, 4, 4)

batched = torch.vmap(lambda image: torch.nn.functional.max_pool2d(image, 2))(images)
assert batched.shape == (0, 5, 1, 2, 2), batched.shape
