"""PyTorch's registry of pytrees, which `torch.vmap` goes by."""

from __future__ import annotations

from dataclasses import is_dataclass
from functools import partial
from typing import Any

from torch.utils import _pytree

from ..._objects.tree import Node


def _step(value: object, key: object) -> str:
    """Some releases give the fields of a dataclass the keys of a mapping."""
    if is_dataclass(value) and isinstance(key, _pytree.MappingKey):
        return f".{key.key}"
    return str(key)


def node_of(value: Any) -> Node | None:
    entry = _pytree.SUPPORTED_NODES.get(type(value))
    if entry is None:
        return None
    children, static = entry.flatten_fn(value)
    steps = [f"[{index}]" for index in range(len(children))]
    if entry.flatten_with_keys_fn and not isinstance(value, tuple):
        steps = [_step(value, key) for key, _ in entry.flatten_with_keys_fn(value)[0]]
    return Node(steps, children, lambda others: entry.unflatten_fn(others, static), static)


def registration(kind: type) -> partial[Any] | None:
    entry = _pytree.SUPPORTED_NODES.get(kind)
    if entry is None:
        return None
    functions = entry.flatten_fn, entry.unflatten_fn
    keyed = entry.flatten_with_keys_fn
    return partial(_pytree.register_pytree_node, kind, *functions, flatten_with_keys_fn=keyed)
