"""An output that a custom rule calls unbatched is not repeated for each lane.

An output that depends on no batched input is repeated if no custom function is involved.
"""

import mlx.core as mx


@mx.custom_function
def f(x, y):
    return -x, -y


@f.vmap
def rule(inputs, axes):
    x, y = inputs
    return (-x, -y), axes


x, y = mx.ones((2, 3)), mx.arange(3.0)

loop = mx.stack([f(lane, y)[1] for lane in x])
batched = mx.vmap(f, in_axes=(0, None))(x, y)[1]
assert mx.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
