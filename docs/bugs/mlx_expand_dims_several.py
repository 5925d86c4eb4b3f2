"""vmap(mx.expand_dims) of several axes loses track of a batch axis that is not the first.

The vjp of a sum over several axes then raises.
"""

import mlx.core as mx

x = mx.ones((4, 5))

batched = mx.vmap(lambda lane: mx.expand_dims(lane, (0, 1)), in_axes=1)(x)
assert batched.shape == (5, 1, 1, 4), batched.shape
