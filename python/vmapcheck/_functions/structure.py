"""What a result holds besides its tensors' values, which vmap must not change either."""

from __future__ import annotations

from enum import Enum
from numbers import Number

import numpy as np

from .._objects.tree import Tree
from .function import Function

# For each container and leaf: its path, and a description.
Structure = list[tuple[str, str]]


class StructureError(Exception):
    """Under vmap, a function gave a result of another structure than without."""


def _described(value: object) -> str:
    """Plain data in full. Each call may make other objects anew, so only their class counts."""
    if value is None or isinstance(value, (Number, str, bytes, Enum, range, np.generic)):
        return repr(value)
    if isinstance(value, np.ndarray):
        return _described(value.tolist())
    if isinstance(value, (tuple, list)):
        return f"[{', '.join(map(_described, value))}]"
    if isinstance(value, (dict, set, frozenset)):
        items = value.items() if isinstance(value, dict) else value
        return f"{{{', '.join(sorted(map(_described, items)))}}}"
    return f"a {type(value).__name__}"


def structure_of(function: Function, result: Tree) -> Structure:
    framework = function.framework

    def describe(part: Tree) -> str:
        if framework.mutable and framework.is_on_gpu and framework.is_tensor(part.value):
            return f"a tensor on {framework.device_of(part.value) or 'the CPU'}"
        if part.node is None:
            return "a tensor" if function.is_output(part.value) else _described(part.value)
        kind = type(part.value)
        kind = list if kind is tuple and framework.turns_tuples_to_lists else kind
        text = f"a {kind.__name__} of {', '.join(part.node.steps) or 'nothing'}"
        return text if part.node.keys is not None else f"{text} with {_described(part.node.static)}"

    return [(part.path, describe(part)) for part in result.walk()]


def require_same(loop: Structure, vmap: Structure) -> None:
    """A container names its children, so the two part before either ends."""
    for (path, expected), (_, actual) in zip(loop, vmap):
        if expected != actual:
            raise StructureError(f"`{path}` is {actual} under vmap, but {expected} in the loop")
