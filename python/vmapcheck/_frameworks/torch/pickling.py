"""Sending PyTorch's ops to a fresh interpreter, which pickle cannot do by itself."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import torch
from torch._library.custom_ops import OPDEFS, CustomOpDef


def _imported(module: str, name: str) -> CustomOpDef:
    importlib.import_module(module)
    op: CustomOpDef = OPDEFS[name]
    return op


def _defined(name: str, schema: str, kernel: Callable[..., Any]) -> CustomOpDef:
    namespace, _, short_name = name.partition("::")
    return CustomOpDef(namespace, short_name, schema, kernel)


def _register(op: CustomOpDef, parts: tuple[Any, ...]) -> None:
    """This comes after the op exists, since a rule may call it."""
    kernels, fake, backward, setup_context, rule = parts
    for device, kernel in kernels.items():
        op.register_kernel(device, kernel)
    if fake:
        op.register_fake(fake)
    if backward:
        op.register_autograd(backward, setup_context=setup_context)
    if rule:
        op.register_vmap(rule)


def _looked_up(path: str, _definition: CustomOpDef | None) -> object:
    return attrgetter(path)(torch.ops)


def _reduce_custom_op(op: CustomOpDef) -> tuple[Any, ...]:
    module = op._init_fn.__module__
    members = vars(sys.modules[module]).values() if module in sys.modules else ()
    if module != "__main__" and any(member is op for member in members):
        return _imported, (module, op._qualname)
    parts = op._backend_fns, op._abstract_fn, op._backward_fn, op._setup_context_fn, op._vmap_fn
    return _defined, (op._qualname, op._schema, op._init_fn), parts, None, None, _register


def reduce(value: object) -> tuple[Any, ...] | None:
    # cloudpickle sends this with any function that mentions it, and does not know it for a module.
    if value is torch.ops:
        return getattr, (torch, "ops")
    if isinstance(value, CustomOpDef):
        return _reduce_custom_op(value)
    if isinstance(value, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
        path = str(value)
        return _looked_up, (path, OPDEFS.get("::".join(path.split(".")[:2])))
    return None
