"""What an argument holds besides tensors in the open: what can be copied, and what stays alive."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._frameworks.base import Framework
from .._objects import reach
from .._objects.origin import is_installed, is_platform
from .._objects.tree import Node, Tree

_MOST_OPENED = 64
_MOST_SEARCHED = 2000


def _is_plain_object(value: Any) -> bool:
    """Its attributes are all there is to it, so that a copy is as good, and frees nothing twice."""
    kind: Any = type(value)
    if kind is SimpleNamespace:
        return True
    if is_platform(kind.__module__) or reach.is_a(value, (type, Enum, dict, tuple, list)):
        return False
    is_special = hasattr(kind, "__del__") or hasattr(kind, "__slots__")
    is_watched = any(getattr(ref, "__callback__", None) for ref in weakref.getweakrefs(value))
    is_ordinary = kind.__new__ is object.__new__ and not (is_special or is_watched)
    return is_ordinary and bool(getattr(value, "__dict__", None))


def _filled(kind: Any, names: list[str], values: list[Any]) -> object:
    made: object = kind.__new__(kind)
    vars(made).update(zip(names, values))
    return made


def opened(framework: Framework, value: object) -> Tree:
    """As the framework's tree, with plain objects taken apart too, since a test may change them."""
    seen: set[int] = set()

    def node_of(value: Any) -> Node | None:
        if node := framework.registered_node(value):
            return node
        if id(value) in seen or len(seen) == _MOST_OPENED or not _is_plain_object(value):
            return None
        seen.add(id(value))
        names = list(vars(value))
        return Node(names, list(vars(value).values()), partial(_filled, type(value), names))

    return Tree.of(value, node_of)


def arrays_in(framework: Framework, values: Iterable[object]) -> list[Any]:
    """Those that a reference to the values keeps alive, as by a closure, as far as is seen soon."""

    def is_array(value: object) -> bool:
        return reach.is_a(value, (np.ndarray, framework.plain_class)) or framework.is_transient(
            value
        )

    def members(value: Any) -> Iterator[reach.Member]:
        if reach.is_a(value, type) and not is_installed(value.__module__):
            return iter(list(vars(value).items()))
        return iter(()) if is_array(value) else reach.members(value)

    held = islice(reach.reachable({"": tuple(values)}, members), _MOST_SEARCHED)
    return [value for _, value in held if is_array(value)]
