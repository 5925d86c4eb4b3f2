"""PyTorch 2.14.1: with MKL, the FFTs raise on an empty batch.

The fault is the kernel's: torch.fft.fft(torch.ones(0, 4)) shows it too.
"""

import torch

batched = torch.vmap(torch.fft.fft)(torch.ones(0, 4))
assert batched.shape == (0, 4), batched.shape
