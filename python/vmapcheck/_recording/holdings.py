"""What an argument holds besides tensors in the open: what can be copied, and what stays alive."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import WRAPPER_ASSIGNMENTS, partial
from itertools import islice
from types import CellType, FunctionType, MethodType, SimpleNamespace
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


def _function_like(original: FunctionType, parts: list[Any]) -> FunctionType:
    cells, defaults, keyword_defaults, attributes = parts
    closure = tuple(CellType(*held) for held in cells)
    made = FunctionType(original.__code__, original.__globals__, None, defaults, closure)
    made.__kwdefaults__, made.__dict__ = keyword_defaults, attributes
    for name in WRAPPER_ASSIGNMENTS:
        setattr(made, name, getattr(original, name))
    return made


def _node_of_callable(value: Any) -> Node:
    if type(value) is partial:
        parts = [value.func, value.args, value.keywords]
        return Node(["func", "args", "keywords"], parts, lambda x: partial(x[0], *x[1], **x[2]))
    if type(value) is MethodType:
        return Node(["func", "self"], [value.__func__, value.__self__], lambda x: MethodType(*x))
    cells = [gc.get_referents(cell) for cell in value.__closure__ or ()]  # a cell may be empty
    parts = [cells, value.__defaults__, value.__kwdefaults__, vars(value)]
    return Node(["cells", "defaults", "kwdefaults", "dict"], parts, partial(_function_like, value))


def opened(framework: Framework, value: object, is_wanted: Callable[[Any], bool]) -> Tree:
    """As the framework's tree, with plain objects taken apart too, since a test may change them.

    So is a function that holds something wanted. Any other stays itself, as it may be a key.
    """
    seen: set[int] = set()

    def node_of(value: Any) -> Node | None:
        if node := framework.registered_node(value):
            return node
        if id(value) in seen or len(seen) == _MOST_OPENED:
            return None
        if type(value) in (FunctionType, MethodType, partial) and held_by([value], is_wanted):
            seen.add(id(value))
            return _node_of_callable(value)
        if not _is_plain_object(value):
            return None
        seen.add(id(value))
        names = list(vars(value))
        return Node(names, list(vars(value).values()), partial(_filled, type(value), names))

    return Tree.of(value, node_of)


def is_array(framework: Framework, value: object) -> bool:
    return reach.is_a(value, (np.ndarray, framework.plain_class)) or framework.is_transient(value)


def held_by(values: Iterable[object], is_wanted: Callable[[Any], bool]) -> list[Any]:
    """What a reference to the values keeps alive, as by a closure, as far as is seen soon."""

    def members(value: Any) -> Iterator[reach.Member]:
        if reach.is_a(value, type) and not is_installed(value.__module__):
            return iter(list(vars(value).items()))
        return iter(()) if is_wanted(value) else reach.members(value)

    held = islice(reach.reachable({"": tuple(values)}, members), _MOST_SEARCHED)
    return [value for _, value in held if is_wanted(value)]
