"""lcm of integers near the lowest ends the process with SIGFPE, without vmap too."""

import torch

near_lowest = torch.iinfo(torch.int64).min + torch.arange(10)
torch.lcm(near_lowest[:, None], near_lowest)
