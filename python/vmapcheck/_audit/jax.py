"""JAX's common functions."""

from __future__ import annotations

from collections.abc import Mapping

from .source import SampleMaker
from .table import Table, each, entries_of

# Under jit a case costs one compilation, however many primitives the function has.
_TEMPLATE = "import jax\nimport jax.numpy as jnp\nfrom jax import lax\n\nf = jax.jit({})"

_OWN: Table = {
    "x: real[3,4]": [
        *each("softmax logsumexp", "x, axis=0", "jax.nn"),
        *each("median flip diff", "x, axis=-1"),
        "lax.top_k(x, 2)",
        "lax.approx_max_k(x, 2)",
        "lax.cummax(x, axis=1, reverse=True)",
        "lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (1, 2), 'SAME')",
        "lax.associative_scan(jnp.add, x)",
        "lax.scan(lambda total, row: (total + row, total), jnp.zeros(4), x)",
        "lax.bitcast_convert_type(x, jnp.uint8)",
        "jax.image.resize(x, (5, 2), 'linear')",
    ],
    "x: real[3], n: index4[]": [
        "lax.fori_loop(0, n, lambda i, y: y * 2 + i, x)",
        "lax.switch(n, [jnp.sin, jnp.cos, jnp.abs, jnp.negative], x)",
    ],
    "x: real[3], c: bool[]": ["lax.cond(c, jnp.sin, jnp.negative, x)"],
    "x: real[3,4], i: index4[]": ["lax.dynamic_slice(x, (1, i), (2, 2))", "jnp.roll(x, i, axis=1)"],
    "x: real[4], y: real[2], i: index4[]": ["lax.dynamic_update_slice(x, y, (i,))"],
    "x: real[4], i: distinct4[2], y: real[2]": ["at.set => x.at[i].set(y)"],
    "x: real[3], i: index4[3]": ["jax.ops.segment_sum(x, i, 4)", "lax.sort_key_val(x, i)"],
    "x: real[3], y: real[]": ["lax.pad(x, y, [(1, -1, 1)])"],
    "i: index4[3]": ["jax.nn.one_hot(i, 4)", "jnp.bincount(i, length=4)", "jnp.unique(i, size=3)"],
    "x: sorted[4], y: real[3]": ["jnp.searchsorted(x, y)"],
    "x: real[1,2,5], w: real[3,2,2]": ["lax.conv(x, w, (2,), 'SAME')"],
    "a: invertible[3,3]": ["jnp.linalg.slogdet(a)", "lax.linalg.lu(a)"],
    "a: lower[3,3], b: real[3,2]": ["jax.scipy.linalg.solve_triangular(a, b, lower=True)"],
    "key: key[2]": [
        "jax.random.split(key, 3)",
        *each("bits uniform", "key, (3,)", "jax.random"),
        "jax.random.permutation(key, 4)",
    ],
    "key: key[2], n: int[]": ["jax.random.fold_in(key, n)"],
}


def entries() -> Mapping[str, SampleMaker]:
    return entries_of("jax", _TEMPLATE, "jnp", _OWN)
