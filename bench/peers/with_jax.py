"""The workloads in JAX."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from peers.calls import Call
from peers.jax_counterparts import counterpart
from peers.workloads import (
    ATTENTION_SCALE,
    NORM_EPSILON,
    Array,
    Function,
    common_forms,
    join,
    written_out,
)

# Handing a call to another thread gains nothing when the caller waits for it.
jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call]

VERSION = jax.__version__
vmap = jax.vmap


def _fused_attention(q: Array, k: Array, v: Array) -> Array:
    one_head = (q[:, None], k[:, None], v[:, None])
    return jax.nn.dot_product_attention(*one_head, scale=ATTENTION_SCALE)[:, 0]


def _pad(x: Array) -> Array:
    return jnp.pad(x, ((0, 0), (1, 1), (1, 1)))


def _conv_written_out(x: Array, w: Array) -> Array:
    _, rows, columns = x.shape
    padded = _pad(x)
    return written_out(
        w[:, channel, i, j, None, None] * padded[channel, i : i + rows, j : j + columns]
        for channel, i, j in np.ndindex(w.shape[1:])
    )


FORMS = join(
    common_forms(
        jnp,
        relu=jax.nn.relu,
        softmax=jax.nn.softmax,
        pad=_pad,
        grad=jax.grad,
    ),
    {
        "sum_middle": {"ones @ x": lambda x: jnp.ones(len(x), x.dtype) @ x},
        "dot16": {"written out": lambda a, b: written_out(a[k] * b[k] for k in range(len(a)))},
        "layer_norm": {
            "standardize": lambda x, w, b: jax.nn.standardize(x, epsilon=NORM_EPSILON) * w + b
        },
        "sort64": {
            "sort": partial(jnp.sort, stable=False),
            "top_k": lambda x: lax.top_k(x, len(x))[0][::-1],
        },
        "gather": {
            "in bounds": lambda x, i: x.at[i].get(
                mode="promise_in_bounds", wrap_negative_indices=False
            ),
            "take": partial(jnp.take, mode="clip"),
        },
        "solve8": {"solve": jnp.linalg.solve},
        "cholesky8": {"cholesky": partial(lax.linalg.cholesky, symmetrize_input=False)},
        "conv_ensemble": {
            "conv": lambda x, w: lax.conv(x[None], w, (1, 1), "SAME")[0],
            "written out": _conv_written_out,
        },
        "attention": {"dot_product_attention": _fused_attention},
        "pairwise_dist": {
            "written out": lambda a, b: jnp.sqrt(
                written_out(jnp.square(a[k] - b[k]) for k in range(len(a)))
            )
        },
    },
)


def batched_call(call: Call) -> Function:
    if call.op.name == "to" and not jax.config.values["jax_enable_x64"]:
        raise TypeError("float64 is switched off")
    function = counterpart(call.op.name)
    return jax.vmap(lambda *tensors: function(*call.bound_to(tensors).values()), call.in_dims)


from_numpy = jnp.array
to_numpy = np.asarray


def _ahead_of_time(function: Function, inputs: list[Array]) -> Callable[[], Any]:
    lowered: Any = jax.jit(function).lower(*inputs)
    return _finishing(lowered.compile({"xla_cpu_prefer_vector_width": 512}), inputs)


def _finishing(function: Function, inputs: list[Array]) -> Callable[[], Any]:
    """An array's own method is much quicker than `jax.block_until_ready`."""
    if isinstance(function(*inputs), tuple):
        return lambda: [result.block_until_ready() for result in function(*inputs)]
    return lambda: function(*inputs).block_until_ready()


MODES = {
    "jit": lambda function, inputs: _finishing(jax.jit(function), inputs),
    "compiled for wide vectors": _ahead_of_time,
}
SLOW_TO_PREPARE: dict[str, Function] = {}
calling = nullcontext
