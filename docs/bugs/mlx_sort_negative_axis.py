"""MLX 0.31.1: vmap(mx.sort) along a negative axis sorts across the lanes if the batch axis is last.

mx.median, which sorts, is wrong in the same way.
"""

import mlx.core as mx

x = mx.array([[3.0, 1.0], [2.0, 4.0], [0.0, 5.0]])


def f(lane):
    return mx.sort(lane, axis=-1)


loop = mx.stack([f(x[:, i]) for i in range(2)])
batched = mx.vmap(f, in_axes=1)(x)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
