"""MLX 0.31.1: vmap(mx.partition) flattens its input, batch axis and all.

So does mx.argpartition, and mx.topk raises as a result.
"""

import mlx.core as mx

x = mx.array([[3.0, 1.0, 2.0], [6.0, 5.0, 4.0]])


def f(lane):
    return mx.partition(lane, 1, axis=0)


loop = mx.stack([f(lane) for lane in x])
batched = mx.vmap(f)(x)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
