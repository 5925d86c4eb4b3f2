"""Under vmap, rng_bit_generator draws the bits of all lanes from the first lane's key.

JAX means it so, and says so of the keys "rbg" and "unsafe_rbg", which are built on it.
"""

import jax
import jax.numpy as jnp

keys = jnp.arange(8, dtype=jnp.uint32).reshape(2, 4)


def f(key):
    return jax.lax.rng_bit_generator(key, (2,))[1]


loop, batched = jnp.stack([f(key) for key in keys]), jax.vmap(f)(keys)
assert (batched == loop).all(), f"loop {loop.tolist()}, vmap {batched.tolist()}"
