"""Nested vmap of mse_loss raises if the inner level batches only one operand.

So do smooth_l1_loss and huber_loss.
"""

import torch
from torch.nn.functional import mse_loss

x = torch.arange(24.0).reshape(2, 4, 3)
target = torch.ones(3)


def f(lane):
    return mse_loss(lane, target)


loop = torch.stack([torch.stack([f(lane) for lane in lanes]) for lanes in x])
batched = torch.vmap(torch.vmap(f))(x)
torch.testing.assert_close(batched, loop)
