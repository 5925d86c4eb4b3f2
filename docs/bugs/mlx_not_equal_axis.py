"""vmap(mx.not_equal) misplaces the batch axis if only the second operand is batched."""

import mlx.core as mx

x, y = mx.array([1, 2]), mx.array([[1, 0], [1, 2]])

loop = mx.stack([mx.not_equal(x, lane) for lane in y])
batched = mx.vmap(mx.not_equal, in_axes=(None, 0))(x, y)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
