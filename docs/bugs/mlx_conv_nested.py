"""Nested vmap of a convolution mixes lanes if the outer level batches only the weight.

The inner level must batch both operands. Seen with mx.conv1d, mx.conv2d, mx.conv_transpose1d and
mx.convolve.
"""

import mlx.core as mx

x = mx.array([1.0, 10.0]).reshape(2, 1, 1, 1)
w = mx.array([1.0, 2.0, 3.0, 4.0]).reshape(2, 2, 1, 1, 1)

loop = mx.stack([mx.stack([mx.conv1d(x[j], w[i, j]) for j in range(2)]) for i in range(2)])
batched = mx.vmap(mx.vmap(mx.conv1d), in_axes=(None, 0))(x, w)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
