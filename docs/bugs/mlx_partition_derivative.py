"""On a broadcast input, the tangent of mx.partition is in another order than its result.

That is so without vmap too.
"""

import mlx.core as mx

x = mx.broadcast_to(mx.array([2.0, 0.0, -1.0, -4.0]), (2, 4))

(result,), (tangent,) = mx.jvp(lambda x: mx.partition(x, 1, axis=-1), [x], [x])
assert mx.array_equal(tangent, result), f"result {result.tolist()}, tangent {tangent.tolist()}"
