"""MLX 0.31.1: vmap(mx.view) to a dtype of another size resizes the batch axis if that is last."""

import mlx.core as mx

x = mx.arange(6, dtype=mx.int32).reshape(3, 2)

loop = mx.stack([mx.view(x[:, i], mx.int16) for i in range(2)])
batched = mx.vmap(lambda lane: mx.view(lane, mx.int16), in_axes=1)(x)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
