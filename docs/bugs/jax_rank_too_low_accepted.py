"""The batch axis gets too low a rank past the checks of some primitives of lax.linalg."""

import jax


def is_rejected(call, *args):
    try:
        call(*args)
    except (TypeError, ValueError):
        return True
    return False


x = jax.numpy.eye(3)
assert is_rejected(jax.lax.linalg.tridiagonal, x[0])
assert is_rejected(jax.vmap(jax.lax.linalg.tridiagonal), x), "vmap took three vectors for a matrix"
