"""The CPU's flash attention gives garbage for a transposed query.

The fault is the kernel's, without vmap too. scaled_dot_product_attention avoids it for such inputs.
"""

import torch

torch.manual_seed(0)
queries = torch.randn(2, 2, 2, 8, 3).mT
keys = torch.randn(2, 2, 6, 8)


def f(query):
    return torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(query, keys, keys)[0]


loop = torch.stack([f(query.contiguous()) for query in queries])
batched = torch.vmap(f)(queries)
torch.testing.assert_close(batched, loop)
