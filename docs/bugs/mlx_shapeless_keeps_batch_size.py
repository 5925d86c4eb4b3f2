"""Compiled with shapeless=True, many a rule keeps the batch size that it was first traced with."""

import mlx.core as mx

f = mx.compile(mx.vmap(mx.trace), shapeless=True)

f(mx.ones((2, 3, 3)))
traces = f(mx.ones((4, 3, 3)))
assert traces.shape == (4,), traces.shape
