"""The gradient of vmap of an assignment through a mask goes to the wrong lanes."""

import mlx.core as mx

masks, sources = mx.array([[False, False], [True, False]]), mx.ones((2, 2))


def f(mask, source):
    x = mx.zeros(2)
    x[mask] = source
    return x


loop = mx.grad(lambda sources: sum(f(masks[i], sources[i]).sum() for i in range(2)))(sources)
batched = mx.grad(lambda sources: mx.vmap(f)(masks, sources).sum())(sources)
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
