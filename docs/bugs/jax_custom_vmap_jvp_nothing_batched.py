"""vmap of jvp calls a custom_vmap rule with no argument batched.

It does if only primals, or only tangents, are batched, as in jax.jacfwd. The rule of JAX's own
sequential_vmap then raises ValueError, and one that calls its result batched leads to IndexError.
"""

import jax
import jax.numpy as jnp

f = jax.custom_batching.sequential_vmap(lambda x: x * 2)
x = jnp.ones(3)
tangents = jnp.arange(6.0).reshape(2, 3)


def derivative(tangent):
    return jax.jvp(f, (x,), (tangent,))[1]


loop = jnp.stack([derivative(tangent) for tangent in tangents])
batched = jax.vmap(derivative)(tangents)
assert jnp.array_equal(batched, loop), f"loop {loop}, vmap {batched}"
