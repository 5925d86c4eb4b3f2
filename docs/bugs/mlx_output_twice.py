"""If a function returns one array twice, vmap moves its batch axis twice.

The vjp of a sum of two arrays is such a function.
"""

import mlx.core as mx

x = mx.array([[1, 2], [3, 4]])

first, second = mx.vmap(lambda lane: (lane, lane), out_axes=1)(x)
assert mx.array_equal(first, second), f"{first.tolist()} and {second.tolist()}"
