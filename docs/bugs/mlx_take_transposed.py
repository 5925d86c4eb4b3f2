"""MLX 0.31.1: vmap(mx.take) scrambles a transposed input.

The fault is the CPU kernel's: mx.take(x, index, axis=2) on the whole batch shows it too.
"""

import mlx.core as mx

x = mx.arange(24.0).reshape(4, 3, 2).T
index = mx.array(0)

loop = mx.stack([mx.take(lane, index, axis=1) for lane in x])
batched = mx.vmap(lambda lane: mx.take(lane, index, axis=1))(x)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
