"""How each workload is batched, and the ways to write it that suit every peer."""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

Array = Any
Function = Callable[..., Any]
# The ways to write one lane of each workload, by name.
Forms = dict[str, dict[str, Function]]

# The in-dims of each vmap, from the outermost.
IN_DIMS: dict[str, list[tuple[int | None, ...]]] = {
    "tiny_add": [(0, 0)],
    "add_bias": [(0, None)],
    "add_mixed_dims": [(0, 1)],
    "tanh": [(0,)],
    "sum_middle": [(1,)],
    "dot16": [(0, 0)],
    "softmax": [(0,)],
    "layer_norm": [(0, None, None)],
    "sort64": [(0,)],
    "gather": [(0, 0)],
    "matvec_shared": [(None, 0)],
    "matmul4": [(0, 0)],
    "matmul16": [(0, 0)],
    "matmul64": [(0, 0)],
    "solve8": [(0, 0)],
    "cholesky8": [(0,)],
    "conv_ensemble": [(0, 0)],
    "mlp_ensemble": [(0, 0, None)],
    "attention": [(0, 0, 0)],
    "pairwise_dist": [(0, None), (None, 0)],
    "per_sample_grad": [(None, None, 0, 0)],
}

NORM_EPSILON = 1e-5
ATTENTION_SCALE = 0.125


def batched(vmap: Function, workload: str, function: Function) -> Function:
    for in_dims in reversed(IN_DIMS[workload]):
        function = vmap(function, in_dims)
    return function


def written_out(terms: Iterable[Array]) -> Array:
    """A sum that a compiler sees as pointwise ops, and can fuse into one loop."""
    first, *rest = terms
    return sum(rest, first)


def _outer_products(a: Array, b: Array) -> Array:
    return written_out(a[:, k : k + 1] * b[k : k + 1] for k in range(len(b)))


def common_forms(
    xp: ModuleType, *, relu: Function, softmax: Function, pad: Function, grad: Function
) -> Forms:
    """`softmax` works on the last axis, and `pad` puts a zero around the last two."""

    def layer_norm(x: Array, w: Array, b: Array) -> Array:
        centred = x - x.mean()
        return centred * (1 / xp.sqrt(xp.square(centred).mean() + NORM_EPSILON)) * w + b

    def conv_by_patches(x: Array, w: Array) -> Array:
        _, rows, columns = x.shape
        padded = pad(x)
        taps = [padded[:, i : i + rows, j : j + columns] for i in range(3) for j in range(3)]
        patches = xp.stack(taps, 1).reshape(-1, rows * columns)
        return (w.reshape(len(w), -1) @ patches).reshape(-1, rows, columns)

    def squared_error(w1: Array, w2: Array, x: Array, y: Array) -> Array:
        return xp.square(xp.tanh(x @ w1) @ w2 - y).sum()

    add: dict[str, Function] = {"a + b": lambda a, b: a + b}
    product: dict[str, Function] = {"a @ b": lambda a, b: a @ b}
    small_product: dict[str, Function] = product | {
        "broadcast and sum": lambda a, b: (a[:, :, None] * b[None]).sum(1),
        "outer products": _outer_products,
    }
    return {
        "tiny_add": add,
        "add_bias": add,
        "add_mixed_dims": add,
        "tanh": {"tanh": xp.tanh},
        "sum_middle": {"sum": lambda x: x.sum(0)},
        "dot16": product | {"multiply and sum": lambda a, b: (a * b).sum()},
        "softmax": {"softmax": softmax},
        "layer_norm": {"formula": layer_norm},
        "gather": {"x[i]": lambda x, i: x[i]},
        "matvec_shared": product | {"x @ A.T": lambda a, x: x @ a.T},
        "matmul4": small_product,
        "matmul16": small_product,
        "matmul64": product,
        "conv_ensemble": {"patches": conv_by_patches},
        "mlp_ensemble": {"formula": lambda w1, w2, x: relu(x @ w1) @ w2},
        "attention": {"formula": lambda q, k, v: softmax(q @ k.T * ATTENTION_SCALE) @ v},
        "pairwise_dist": {"formula": lambda a, b: xp.sqrt(xp.square(a - b).sum())},
        "per_sample_grad": {"grad": grad(squared_error, argnums=(0, 1))},
    }


def join(common: Forms, own: Forms) -> Forms:
    return {name: own.get(name, {}) | common.get(name, {}) for name in IN_DIMS}
