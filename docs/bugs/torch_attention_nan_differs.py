"""Attention gives zeros for a query that holds a NaN, but NaN under vmap.

The fault is the CPU kernels': the layout selects one of two, which disagree without vmap too.
"""

import torch

queries = torch.ones(1, 3, 8, 2)
queries[0, 0, 0, 0] = torch.nan
keys = torch.ones(1, 6, 8)


def f(query):
    return torch.nn.functional.scaled_dot_product_attention(query, keys, keys)


loop = torch.stack([f(query.contiguous()) for query in queries.unbind(3)])
batched = torch.vmap(f, in_dims=3)(queries)
torch.testing.assert_close(batched, loop, equal_nan=True)
