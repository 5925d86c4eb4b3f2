"""Under jit, a write past the end of a Ref goes to its last element. Under vmap it is dropped."""

import jax
import jax.numpy as jnp


@jax.jit
def f(index):
    ref = jax.new_ref(jnp.zeros(3))
    ref[index] = 1.0
    return jax.freeze(ref)


indices = jnp.array([3, 0])

loop, batched = jnp.stack([f(index) for index in indices]), jax.vmap(f)(indices)
assert jnp.array_equal(batched, loop), f"loop {loop.tolist()}, vmap {batched.tolist()}"
