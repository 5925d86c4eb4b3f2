"""MLX 0.31.1: vmap(mx.linalg.cross) is wrong past the first lane if strides are negative.

The fault is in mx.split, whose parts of such an array are wrong without vmap too.
"""

import mlx.core as mx

x = mx.arange(1.0, 7.0).reshape(2, 3)[::-1, ::-1]
y = mx.array([-1.0, 2.0, 3.0])

loop = mx.stack([mx.linalg.cross(mx.array(lane), y) for lane in x.tolist()])
batched = mx.vmap(lambda lane: mx.linalg.cross(lane, y))(x)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
