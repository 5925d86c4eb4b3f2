"""Which of a framework's ops have a batching rule, read from its registries."""

from __future__ import annotations

import importlib
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from . import _frameworks

STATUSES = ("rule", "composite", "fallback", "unbatchable")


class Op(NamedTuple):
    name: str
    status: str
    note: str = ""


_NO_TENSORS = "rule", "it takes no tensors"
_NEEDS_VALUES = "unbatchable", "its result, or the shape of that, depends on the values"

# Kernels that only raise are registered as rules are, and differ in their source file alone.
_TORCH_REFUSALS = {
    "BatchRulesDynamic.cpp": _NEEDS_VALUES,
    "VmapModeRegistrations.cpp": ("fallback", "it is random, and vmap refuses it"),
}
# CompositeImplicitAutograd is not among them: under vmap, the fallback is reached before it.
_TORCH_KEYS = {
    "FuncTorchBatched": ("rule", ""),
    "FuncTorchBatchedDecomposition": ("composite", ""),
    "FuncTorchDynamicLayerFrontMode": ("composite", ""),
    "FuncTorchVmapMode": ("rule", "it is random"),
}


def _torch_status(name: str) -> tuple[str, str]:
    import torch

    files = dict(
        re.findall(r"^(FuncTorch\w+).*?(\w+\.\w+):\d", torch._C._dispatch_dump(name), re.MULTILINE)
    )
    for key, status in _TORCH_KEYS.items():
        if torch._C._dispatch_has_kernel_for_dispatch_key(name, key):
            return _TORCH_REFUSALS.get(files.get(key, ""), status)
    base, _, overload = name.partition(".")
    schema = torch._C._get_schema(base, overload)
    if not any("Tensor" in str(argument.type) for argument in schema.arguments):
        return _NO_TENSORS
    tags = getattr(getattr(torch.ops.aten, base.removeprefix("aten::")), overload or "default").tags
    if {torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output} & set(tags):
        return _NEEDS_VALUES
    if any(argument.is_out for argument in schema.arguments):
        return "fallback", "even the fallback refuses out="
    return "fallback", ""


def _torch_ops() -> Iterator[Op]:
    import torch

    for name in torch._C._dispatch_get_all_op_names():
        if name.startswith("aten::"):
            yield Op(name, *_torch_status(name))


# A primitive exists only once its module has been imported.
_JAX_MODULES = ("jax.extend.core.primitives", "jax.lax.linalg", "jax.random", "jax.scipy.special")
_JAX_WITHOUT_OPERANDS = frozenset(
    {"create_token", "dim_as_value", "empty2", "iota", "iota_2x32_shape", "platform_index"}
)


def _jax_primitives() -> Iterator[Any]:
    from jax.extend.core import Primitive

    for name in _JAX_MODULES:
        importlib.import_module(name)
    modules = [module for name, module in sys.modules.copy().items() if name.startswith("jax.")]
    yield from {v for module in modules for v in vars(module).values() if isinstance(v, Primitive)}


def _jax_ops() -> Iterator[Op]:
    from jax.extend.core import Primitive

    from ._frameworks.jax.release import has_rule

    for primitive in _jax_primitives():
        if has_rule(primitive):
            yield Op(primitive.name, "rule")
        elif type(primitive).bind_with_trace is not Primitive.bind_with_trace:
            yield Op(primitive.name, "composite", "vmap enters the function that it calls")
        elif primitive.name in _JAX_WITHOUT_OPERANDS:
            yield Op(primitive.name, *_NO_TENSORS)
        else:
            yield Op(primitive.name, "fallback", "JAX has no fallback, so vmap raises")


_LISTERS = {"torch": _torch_ops, "jax": _jax_ops}


def ops_of(framework: str) -> list[Op] | None:
    """By name; None if the framework keeps no list of its rules."""
    _frameworks.load(framework)  # it refuses a release that is too old
    return sorted(_LISTERS[framework]()) if framework in _LISTERS else None


def as_text(shown: Sequence[Op], ops: Sequence[Op], *, gaps_only: bool) -> str:
    width = max((len(op.name) for op in shown), default=0)
    lines = [f"{op.name:<{width}}  {op.status}{op.note and f'  ({op.note})'}" for op in shown]
    counts = Counter(op.status for op in ops)
    if gaps_only:
        lines.append(f"{len(shown)} of {len(ops)} ops lack a rule")
    else:
        lines.append(f"{len(ops)} ops: " + ", ".join(f"{counts[s]} {s}" for s in STATUSES))
    lines.append(
        "A rule may be partial, and a composite's parts may lack one: the audit runs them."
    )
    return "\n".join(lines)
