"""Code that calls vmap compiled, or on arguments that share their memory."""

from __future__ import annotations

from collections.abc import Sequence

from .._frameworks.base import InDims
from .._functions.levels import Sharing
from .program import Program
from .spelling import at, tuple_of


def sharing(program: Program, names: Sequence[str], shared: Sharing | None) -> list[str]:
    if not shared:
        return []
    view, source, strides = names[shared[0]], names[shared[1]], shared[2]
    if strides is not None:
        source = f"{program.arrays}.as_strided({source}, {view}.shape, {strides})"
    return [f"{view} = {source}  # the same values, and now the same memory"]


def compiled(program: Program, function: str, names: Sequence[str], dynamic: InDims | None) -> str:
    """An expression for the function, compiled as `Framework.compile` does it."""
    name, arguments = program.framework.name, ", ".join(names)
    if name == "torch":
        options = f'dynamic={bool(dynamic)}, options={{"fx_graph_cache": False}}'
        return f"torch.compile({function}, fullgraph=True, {options})"
    if dynamic is None:
        return f"jax.jit({function})" if name == "jax" else f"mx.compile({function})"
    if name == "jax":
        export = program.module("jax.export")
        shapes = tuple("..." if dim is None else f"{'_, ' * dim}b, ..." for dim in dynamic)
        types = f"{export}.symbolic_args_specs({tuple_of([*names])}, {shapes})"
        body = [f"return {export}.export(jax.jit({function}))(*{types}).call({arguments})"]
    else:
        variable = program.fresh("compiled")
        body = [
            f"{variable} = mx.compile({function}, shapeless=True)",
            f"{variable}({', '.join(x + at(dim, '1:') for x, dim in zip(names, dynamic))})",
            f"return {variable}({arguments})",
        ]
    return program.function("for_any_batch", names, body)
