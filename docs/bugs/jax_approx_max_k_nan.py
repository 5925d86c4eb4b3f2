"""JAX 0.10.2: vmap(lax.approx_max_k) orders a NaN otherwise than the plain call does.

It happens on the CPU, for lanes of rank 2, if the batch axis is last.
"""

import jax
import jax.numpy as jnp

x = jnp.array([[[1.0, 3.0], [jnp.nan, 1.0], [-2.0, 0.0], [-4.0, 2.0]]])


def f(lane):
    return jax.lax.approx_max_k(lane, 2)[0]


loop = jnp.stack([f(x[..., i]) for i in range(2)])
batched = jax.vmap(f, in_axes=2)(x)
assert jnp.array_equal(batched, loop, equal_nan=True), f"loop {loop}, vmap {batched}"
