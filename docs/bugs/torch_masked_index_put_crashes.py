"""PyTorch 2.14.1: _unsafe_masked_index_put_accumulate crashes on too many indices under vmap.

Without vmap, the call is rejected.
"""

import torch

mask = torch.ones(2, dtype=torch.bool)
index = torch.tensor([0, 1])


def f(x):
    return torch._unsafe_masked_index_put_accumulate(x, mask, [index, index], torch.ones(2))


for call, x in ((f, torch.ones(5)), (torch.vmap(f), torch.ones(2, 5))):
    try:
        call(x)
    except (IndexError, RuntimeError) as error:
        print("rejected:", error, flush=True)
    else:
        raise AssertionError("accepted")
