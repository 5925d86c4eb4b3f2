"""vmap(mx.quantize) spreads a NaN over its group, where the plain call passes over it."""

import mlx.core as mx

w = mx.arange(128.0).reshape(2, 1, 64)
w[0, 0, 10] = float("nan")

loop = mx.stack([mx.quantize(lane)[1] for lane in w])
batched = mx.vmap(lambda lane: mx.quantize(lane)[1])(w)
assert mx.allclose(batched, loop, equal_nan=True), f"loop {loop.tolist()}, vmap {batched.tolist()}"
