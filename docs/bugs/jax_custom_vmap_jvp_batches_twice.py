"""vmap of jvp of a custom_vmap function gives its result the batch axis twice.

It does if one argument is batched along with its tangent, and of another pair only one is.
"""

import jax
import jax.numpy as jnp


@jax.custom_batching.custom_vmap
def f(x, y):
    return x * y


@f.def_vmap
def rule(axis_size, in_batched, x, y):
    return x * y, any(in_batched)


def derivative(x):
    return jax.jvp(f, (x, x), (x, jnp.ones(3)))[1]


xs = jnp.arange(6.0).reshape(2, 3)

loop = jnp.stack([derivative(x) for x in xs])
batched = jax.vmap(derivative)(xs)
assert batched.shape == loop.shape, f"loop {loop.shape}, vmap {batched.shape}"
