"""JAX 0.10.2: jnp.linalg.svd never returns, on the CPU, for a matrix that holds an infinity.

It needs no vmap, but under vmap one such lane stops the whole batch. jnp.linalg.pinv calls it.
"""

import faulthandler

import jax.numpy as jnp

a = jnp.array([[jnp.inf, 1.0, 2.0], [3.0, 4.0, 5.0], [6.0, 7.0, 9.0]])
jnp.linalg.svd(jnp.ones_like(a))  # so that compiling is not timed

faulthandler.dump_traceback_later(5, exit=True)
print(jnp.linalg.svd(a))
