"""MLX 0.31.1: vmap(mx.divmod) gives no position for its second output.

What is read in its place is garbage, so it mostly raises "Invalid axis".
"""

import mlx.core as mx

x = mx.array([[7, 8, 9], [10, 11, 12]])
y = mx.array([[2, 3, 4], [5, 6, 7]])

loop = mx.stack([mx.divmod(a, b)[1] for a, b in zip(x, y)])
batched = mx.vmap(mx.divmod)(x, y)[1]
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
