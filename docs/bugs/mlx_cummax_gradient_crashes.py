"""The gradient of mx.cummax crashes on NaNs, without vmap too."""

import mlx.core as mx

for _ in range(100):  # it writes out of bounds, which need not be fatal at once
    mx.eval(mx.grad(lambda x: mx.cummax(x, axis=-1).sum())(mx.full((3, 4), float("nan"))))
