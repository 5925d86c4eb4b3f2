"""vmap(lax.scaled_dot), exported with a symbolic batch size, cannot be called."""

import jax
import jax.numpy as jnp
from jax import export

lhs, rhs = jnp.ones((5, 3, 4)), jnp.ones((5, 4, 2))
batched = jax.jit(jax.vmap(jax.lax.scaled_dot))

batched(lhs, rhs)
shapes = export.symbolic_args_specs((lhs, rhs), ("b, ...", "b, ..."))
export.export(batched)(*shapes).call(lhs, rhs)
