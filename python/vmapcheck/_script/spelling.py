"""How each framework spells what a script needs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

# What these modules are imported as, by custom.
ALIASES = {"jax.numpy": "jnp", "mlx.core": "mx", "numpy": "np", "triton.language": "tl"}

TAPED_VJP = """\
def taped_vjp(function, primals, cotangents):
    again = any(x.requires_grad for x in primals)  # it is being differentiated itself
    leaves = [x.clone() if x.requires_grad else torch.nn.Parameter(x.clone()) for x in primals]
    outputs = function(*map(torch.clone, leaves))
    outputs = [y if y.requires_grad else torch.nn.Parameter(y) for y in outputs]
    return torch.autograd.grad(
        outputs, leaves, cotangents, create_graph=again, materialize_grads=True)"""


@dataclass(frozen=True)
class Spelling:
    arrays: str  # the module that has `stack`, `zeros` and the dtypes
    transforms: str  # the module that has `vmap`
    literal: str
    dims: str  # as in `in_dims`
    bool_name: str
    implied_dtypes: tuple[str, ...]  # those that a literal has without being told
    dense: str  # a tensor in the plain layout
    derivatives: Mapping[str, str]
    trees: str  # the module that has `tree_map`
    outline: str  # of a `result`: all of it but its tensors
    # Functions on one level of a registered container, as templates for `Program.helper`.
    children: str = ""
    refilled: str = ""
    wait: str = ""
    bytes_on_device: str = ""
    # Where the public functions are, the best known first.
    namespaces: tuple[str, ...] = ()


SPELLINGS = {
    "torch": Spelling(
        arrays="torch",
        transforms="torch",
        literal="tensor",
        dims="dims",
        bool_name="bool",
        implied_dtypes=("bool", "i64", "f32"),
        dense="{}.contiguous()",
        derivatives={
            "vjp": "torch.func.vjp({function}, *{primals})[1]({vectors})",
            "taped_vjp": "taped_vjp({function}, {primals}, {vectors})",
            "jvp": "torch.func.jvp({function}, tuple(map(torch.clone, {primals})), {vectors})[1]",
            "jacobian": "torch.func.{}",
        },
        trees="torch.utils._pytree",
        outline="{trees}.tree_structure({0}), "
        "[x.device if torch.is_tensor(x) else x for x in {trees}.tree_leaves({0})]",
        children="def {name}(node):\n"
        "    return torch.utils._pytree.SUPPORTED_NODES[type(node)].flatten_fn(node)[0]",
        refilled="def {name}(node, children):\n"
        "    entry = torch.utils._pytree.SUPPORTED_NODES[type(node)]\n"
        "    return entry.unflatten_fn(children, entry.flatten_fn(node)[1])",
        bytes_on_device="torch.get_device_module({0}).memory_allocated({0})",
        namespaces=("torch", "torch.nn.functional", "torch.linalg", "torch.special", "torch.fft"),
    ),
    "jax": Spelling(
        arrays="jax.numpy",
        transforms="jax",
        literal="array",
        dims="axes",
        bool_name="bool_",
        implied_dtypes=("bool",),
        dense="{}",
        derivatives={
            "vjp": "jax.vjp({function}, *{primals})[1]({vectors})",
            "jvp": "jax.jvp({function}, {primals}, {vectors})[1]",
            "jacobian": "jax.{}",
        },
        trees="jax.tree",
        outline="{trees}.structure({0}), "
        "[jax.Array if isinstance(x, jax.typing.ArrayLike) else x for x in {trees}.leaves({0})]",
        children="def {name}(node):\n    return jax.tree.leaves(node, lambda x: x is not node)",
        refilled="def {name}(node, children):\n"
        "    return jax.tree.structure(node, lambda x: x is not node).unflatten(children)",
        wait="jax.block_until_ready",
        bytes_on_device='{}.memory_stats()["bytes_in_use"]',
        namespaces=("jax.numpy", "jax", "jax.lax", "jax.nn", "jax.random", "jax.numpy.linalg"),
    ),
    "mlx": Spelling(
        arrays="mlx.core",
        transforms="mlx.core",
        literal="array",
        dims="axes",
        bool_name="bool_",
        implied_dtypes=("bool", "i32", "f32"),
        dense="mx.contiguous({})",
        derivatives={
            "vjp": "tuple(mx.vjp({function}, {primals}, {vectors})[1])",
            "jvp": "tuple(mx.jvp({function}, {primals}, {vectors})[1])",
        },
        trees="mlx.utils",
        outline="{trees}.tree_map(lambda x: mx.array if isinstance(x, mx.array) else x, {0})",
        wait="mx.eval",
        namespaces=("mlx.core",),
    ),
}


def tuple_of(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def at(dim: int | None, index: object) -> str:
    """The subscript that picks `index` along one axis, if there is one."""
    if dim is None:
        return ""
    return f"[{':, ' * dim}{index}]" if dim >= 0 else f"[..., {index}{', :' * (-1 - dim)}]"
