"""Under vmap, lax.all_to_all of an unbatched input gives a wrong shape.

Its rule asks `lax.broadcast` for the whole shape, where that takes only the axes to add.
"""

import jax
import jax.numpy as jnp

x = jnp.array([1.0, 2.0])


def f(lane):
    return jax.lax.all_to_all(lane, "lanes", 0, 0)


copies = jax.vmap(f, axis_name="lanes")(jnp.stack([x, x]))
shared = jax.vmap(f, in_axes=None, axis_name="lanes", axis_size=2)(x)
assert shared.shape == copies.shape, f"on copies {copies.shape}, unbatched {shared.shape}"
