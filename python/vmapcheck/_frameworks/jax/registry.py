"""JAX's registry of pytrees."""

from __future__ import annotations

import gc
import inspect
from functools import partial
from itertools import takewhile
from typing import Any

from jax import tree_util

from ..._objects.tree import Node


def node_of(value: Any) -> Node | None:
    structure: Any
    pairs, structure = tree_util.tree_flatten_with_path(value, lambda child: child is not value)
    description = structure.node_data()
    if description is None:
        return None
    static = description[1]
    if hasattr(value, "_make") and static is None and len(pairs) == len(value):
        return None  # a named tuple, which needs no registration
    # A class that was registered without keys has only numbers for its children.
    steps = [
        f"[{key.key}]" if isinstance(key, tree_util.FlattenedIndexKey) else str(key)
        for (key,), _ in pairs
    ]
    return Node(steps, [child for _, child in pairs], structure.unflatten, static)


def _dataclass_registration(kind: type, names: list[str]) -> partial[Any]:
    probe: object = object.__new__(kind)
    for name in names:
        object.__setattr__(probe, name, name)
    data = tree_util.tree_leaves(probe)
    static = [name for name in names if name not in data]
    return partial(tree_util.register_dataclass, kind, data, static)


def registration(kind: type) -> partial[Any] | None:
    """No public call reads the registry, but it shows its entries to the garbage collector.

    Each is the class twice, and then either two functions or the names of a dataclass's fields.
    """
    held = gc.get_referents(tree_util.default_registry)
    starts = (i + 2 for i in range(len(held) - 1) if held[i] is kind and held[i + 1] is kind)
    if (start := next(starts, None)) is None:
        return None
    entry = held[start:]
    if not entry or isinstance(entry[0], (str, type)):
        names = list(takewhile(lambda name: isinstance(name, str), entry))
        return None if kind.__module__ == "builtins" else _dataclass_registration(kind, names)
    flatten, unflatten = entry[:2]
    captured = inspect.getclosurevars(flatten).nonlocals if inspect.isfunction(flatten) else {}
    if "flatten_with_keys" in captured:
        keyed = captured["flatten_with_keys"]
        return partial(tree_util.register_pytree_with_keys, kind, keyed, unflatten)
    return partial(tree_util.register_pytree_node, kind, flatten, unflatten)
