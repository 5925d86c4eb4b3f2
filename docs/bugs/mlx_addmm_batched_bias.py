"""vmap(mx.addmm) does not align the batch axis of `c` with that of the product.

It raises if `c` alone is batched.
"""

import mlx.core as mx

c = mx.arange(10.0).reshape(5, 2)
a, b = mx.ones((3, 4)), mx.ones((4, 2))

loop = mx.stack([mx.addmm(lane, a, b) for lane in c])
batched = mx.vmap(lambda lane: mx.addmm(lane, a, b))(c)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
