"""The adapters. Each imports its framework, so none is loaded until its tensors are seen."""

from __future__ import annotations

import importlib
import sys
from functools import cache

from .base import Framework

# The module and classes of each framework's tensors.
_TENSOR_TYPES = {
    "torch": ("torch", ["Tensor"]),
    "jax": ("jax", ["Array", "Ref"]),
    "mlx": ("mlx.core", ["array"]),
}
NAMES = tuple(_TENSOR_TYPES)
MODULES = tuple(module for module, _ in _TENSOR_TYPES.values())


@cache
def load(name: str) -> Framework:
    adapter: Framework = importlib.import_module(f"{__name__}.{name}").Adapter()
    return adapter


@cache
def on_device(name: str, device: str) -> Framework:
    """The adapter that makes its tensors there. Without a device, that is the usual one."""
    if not device:
        return load(name)
    module = importlib.import_module(f"{__name__}.{name}.on_device")
    adapter: Framework = module.adapter_for(device)
    return adapter


def name_of(value: object) -> str | None:
    """The framework that `value` is a tensor of."""
    for name, (module, kinds) in _TENSOR_TYPES.items():
        if any(isinstance(value, getattr(sys.modules.get(module), kind, ())) for kind in kinds):
            return name
    return None
