"""What the runtime's ops are in JAX, for the arguments that calls.py gives them.

Each takes all of the op's arguments, in order. Indices are promised to be in range, as is quickest.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import jax.scipy.special
from jax import lax

from peers.workloads import Array, Function

_IN_RANGE: Any = {"mode": "promise_in_bounds"}


def _reduction(function: Function) -> Function:
    return lambda x, dim, *_: function(x, axis=tuple(dim) if isinstance(dim, list) else dim)


def _with_index(value: Function, index: Function) -> Function:
    return lambda x, dim, _: (value(x, dim), index(x, dim))


def _sort(x: Array, dim: int) -> Array:
    return lax.sort_key_val(x, lax.broadcasted_iota(int, x.shape, dim % x.ndim), dim)


def _cummax(x: Array, dim: int) -> Array:
    values, places = lax.cummax(x, dim), lax.broadcasted_iota(int, x.shape, dim)
    return values, lax.cummax(jnp.where(x == values, places, 0), dim)


def _conv(x: Array, w: Array, _: None, stride: Any, padding: Any, __: Any, groups: int) -> Array:
    sides = [(width, width) for width in padding]
    return lax.conv_general_dilated(x, w, stride, sides, feature_group_count=groups)


def _pool(start: float, combine: Function, x: Array, size: Any, stride: Any, padding: Any) -> Array:
    sides = [(width, width) for width in (0, 0, *padding)]
    return lax.reduce_window(x, start, combine, (1, 1, *size), (1, 1, *(stride or size)), sides)


def _normalized(x: Array, axes: Any, epsilon: float) -> Array:
    return (x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + epsilon)


def _batch_norm(
    x: Array, mean: Array, var: Array, w: Array, b: Array, _: bool, eps: float
) -> Array:
    scale = w * lax.rsqrt(var + eps)
    return x * scale[:, None, None] + (b - mean * scale)[:, None, None]


def _nll_loss(x: Array, target: Array, *_: Any) -> Array:
    return -jnp.take_along_axis(x, target[:, None], 1, **_IN_RANGE).mean()


def _in_rows(method: str) -> Function:
    def scatter(x: Array, _: int, index: Array, source: Array, *__: Any) -> Array:
        return getattr(x.at[jnp.arange(len(x))[:, None], index], method)(source, **_IN_RANGE)

    return scatter


def _keyed(draw: Function) -> Function:
    return lambda key, *rest: draw(jax.random.wrap_key_data(key.astype(jnp.uint32)), *rest)


def _pad(x: Array, widths: list[int], mode: str, _: None) -> Array:
    return jnp.pad(x, ((0, 0), widths), mode)


def _put(x: Array, indices: list[Array], values: Array, _: bool) -> Array:
    return x.at[indices[0]].set(values, **_IN_RANGE)


def _slogdet(x: Array) -> Array:
    return tuple(jnp.linalg.slogdet(x))


# Any other has the same name and arguments in `jax.numpy`, `jax.nn` or `jax.lax`.
SPELLED_OUT: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["add", "add.Scalar", "add_"], lambda x, y, _: x + y),
    **dict.fromkeys(["mul", "mul.Scalar", "mul_"], jnp.multiply),
    **dict.fromkeys(["masked_fill", "masked_fill_"], lambda x, mask, y: jnp.where(mask, y, x)),
    **dict.fromkeys(["mm", "bmm", "mv"], jnp.matmul),
    **dict.fromkeys(["conv1d", "conv2d"], _conv),
    **dict.fromkeys(["index_put", "index_put_"], _put),
    **{
        name: _reduction(getattr(jnp, name.partition(".")[0]))
        for name in ("sum", "mean", "prod", "amax", "amin", "argmax", "argmin", "count_nonzero")
    },
    "all.dims": _reduction(jnp.all),
    "any.dims": _reduction(jnp.any),
    "logsumexp": _reduction(jax.nn.logsumexp),
    "var.correction": _reduction(partial(jnp.var, ddof=1)),
    "std.correction": _reduction(partial(jnp.std, ddof=1)),
    "vector_norm": lambda x, _, dim, __: jnp.linalg.vector_norm(x, axis=tuple(dim)),
    "max.dim": _with_index(jnp.max, jnp.argmax),
    "min.dim": _with_index(jnp.min, jnp.argmin),
    "cummax": _cummax,
    "sort": lambda x, dim, _: _sort(x, dim),
    "sort.stable": lambda x, _, dim, __: _sort(x, dim),
    "sort.values": lambda x, dim, _: jnp.sort(x, dim, stable=False),
    "argsort": lambda x, dim, _: jnp.argsort(x, dim),
    "topk": lambda x, k, *_: tuple(lax.top_k(x, k)),
    "searchsorted.Tensor": lambda sequence, x, *_: jnp.searchsorted(sequence, x),
    "sub": lambda x, y, _: x - y,
    "div": jnp.divide,
    "addcmul": lambda x, y, z, _: x + y * z,
    "lerp": lambda x, y, weight: x + weight * (y - x),
    "clamp": jnp.clip,
    "clone": jnp.copy,
    "copy_": lambda x, source: jnp.copy(source),
    "to": lambda x, _: x.astype(jnp.float64),
    "zeros_like": lambda x, _: jnp.zeros_like(x),
    "nan_to_num": lambda x, *_: jnp.nan_to_num(x),
    "pow.Tensor_Scalar": jnp.power,
    "gelu": lambda x, _: jax.nn.gelu(x, approximate=False),
    "softplus": lambda x, *_: jax.nn.softplus(x),
    "tanh_backward": lambda g, y: g * (1 - y * y),
    "threshold_backward": lambda g, x, threshold: jnp.where(x <= threshold, 0, g),
    "mse_loss": lambda x, y, _: jnp.square(x - y).mean(),
    "nll_loss": _nll_loss,
    "cross_entropy": lambda x, target, *_: _nll_loss(jax.nn.log_softmax(x), target),
    "addmm": lambda bias, x, y, *_: bias + x @ y,
    "linear": lambda x, weight, bias: x @ weight.T + bias,
    "einsum": lambda equation, tensors: jnp.einsum(equation, *tensors),
    "cross": lambda x, y, dim: jnp.cross(x, y, axis=dim),
    "scaled_dot_product_attention": lambda q, k, v, *_: (
        jax.nn.softmax(q @ k.mT * q.shape[-1] ** -0.5) @ v
    ),
    "inv": jnp.linalg.inv,
    "det": jnp.linalg.det,
    "slogdet": _slogdet,
    "solve": jnp.linalg.solve,
    "solve_triangular": lambda a, b, *_: jax.scipy.linalg.solve_triangular(a, b),
    "cholesky": lambda a, _: lax.linalg.cholesky(a, symmetrize_input=False),
    "eigh": lambda a, _: tuple(jnp.linalg.eigh(a, symmetrize_input=False)),
    "qr": lambda a, _: tuple(jnp.linalg.qr(a)),
    "svd": lambda a, _: tuple(jnp.linalg.svd(a)),
    "conv_transpose2d": lambda x, w, _, stride, *__: lax.conv_transpose(
        x, w, stride, "VALID", dimension_numbers=("NCHW", "OIHW", "NCHW"), transpose_kernel=True
    ),
    "max_pool2d": lambda x, size, stride, padding, *_: _pool(
        -jnp.inf, lax.max, x, size, stride, padding
    ),
    "avg_pool2d": lambda x, size, stride, padding, *_: (
        _pool(0.0, lax.add, x, size, stride, padding) / (size[0] * size[1])
    ),
    "layer_norm": lambda x, _, w, b, eps: _normalized(x, -1, eps) * w + b,
    "group_norm": lambda x, _, w, b, eps: (
        _normalized(x, (1, 2, 3), eps) * w[:, None, None] + b[:, None, None]
    ),
    "batch_norm": _batch_norm,
    "gather": lambda x, dim, index: jnp.take_along_axis(x, index, dim, **_IN_RANGE),
    **dict.fromkeys(["scatter.src", "scatter.value"], _in_rows("set")),
    "scatter_add": _in_rows("add"),
    "scatter_reduce.two": _in_rows("max"),
    "index_select": lambda x, _, index: x.at[index].get(**_IN_RANGE),
    "index.Tensor": lambda x, indices: x.at[indices[0]].get(**_IN_RANGE),
    "embedding": lambda x, index, _: x.at[index].get(**_IN_RANGE),
    "index_add": lambda x, _, index, source, __: x.at[index].add(source, **_IN_RANGE),
    "index_fill.int_Scalar": lambda x, _, index, value: x.at[index].set(value, **_IN_RANGE),
    "one_hot": lambda index, count: jax.nn.one_hot(index, count, dtype=index.dtype),
    "cat": jnp.concatenate,
    "block_diag": lambda tensors: jax.scipy.linalg.block_diag(*tensors),
    "pad": _pad,
    "repeat": jnp.tile,
    "diag_embed": lambda x, *_: jnp.diag(x),
    "diagonal_scatter": lambda x, source, *_: jnp.fill_diagonal(x, source, inplace=False),
    "select_scatter": lambda x, source, _, index: x.at[:, index].set(source),
    "slice_scatter": lambda x, source, _, start, end, __: x.at[start:end].set(source),
    "rand": _keyed(lambda key, size, _: jax.random.uniform(key, size)),
    "randn": _keyed(lambda key, size, _: jax.random.normal(key, size)),
    "randperm": _keyed(jax.random.permutation),
    "split_key": _keyed(lambda key, count: jax.random.key_data(jax.random.split(key, count))),
    "bernoulli": _keyed(lambda key, p: jax.random.bernoulli(key, p).astype(p.dtype)),
    "dropout": _keyed(
        lambda key, x, p, _: jnp.where(jax.random.bernoulli(key, 1 - p, x.shape), x / (1 - p), 0)
    ),
}


def counterpart(name: str) -> Function:
    homes = (getattr(module, name, None) for module in (jnp, jax.nn, lax))
    found: Function = SPELLED_OUT.get(name) or next(filter(None, homes))
    return found
