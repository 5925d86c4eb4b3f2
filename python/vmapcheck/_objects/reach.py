"""Finding every object that some others hold, at any depth."""

from __future__ import annotations

import gc
import inspect
import sys
import weakref
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from logging import Logger
from types import (
    CodeType,
    FrameType,
    FunctionType,
    GeneratorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

import numpy as np

# What leads from an object to one that it holds, such as ".weight" or "[0]", and that object.
Member = tuple[str, object]

CONTAINERS = (dict, list, tuple, deque, set)
_PLAIN_CONTAINERS = (*CONTAINERS, OrderedDict)
_ATOMS = (type(None), bool, int, float, complex, str, bytes)
# These belong to the whole program, and nearly everything can be reached through them.
_SHARED = (type, ModuleType, CodeType, FrameType, Logger)


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """As `isinstance`, which would wake a proxy by asking for its `__class__`."""
    return issubclass(type(value), kinds)


def base_of(container: object) -> Any:
    """The built-in class, whose methods are safe to call: a subclass's may compute, or raise."""
    return next(base for base in CONTAINERS if is_a(container, base))


def _is_namespace_of_module(value: object) -> bool:
    name = value.get("__name__") if type(value) is dict else None
    return isinstance(name, str) and getattr(sys.modules.get(name), "__dict__", None) is value


def _is_hand_made_module(value: object) -> bool:
    """No import gave it, so it is a holder like any other."""
    if type(value) is not ModuleType:
        return False
    name, spec = vars(value).get("__name__", ""), vars(value).get("__spec__")
    return spec is None and sys.modules.get(name) is not value


def _weakly_held(value: Any) -> Iterator[Member]:
    """No class is: an abstract one refers so to each class that it was ever compared with."""
    if issubclass(type(value), weakref.ref):
        referent = weakref.ref.__call__(value)
        if not issubclass(type(referent), type):
            yield ".__call__()", referent
    elif type(value) in weakref.ProxyTypes:
        with suppress(ReferenceError, AttributeError):  # it is dead, or stands for a class
            yield "", value.__getattribute__.__self__  # a proxy gives its referent's own methods


def _items(value: Any) -> Iterator[Member]:
    kind = type(value)
    if issubclass(kind, dict):
        yield from ((f"[{key!r}]", item) for key, item in dict.items(value))
    elif issubclass(kind, (tuple, list, deque)):
        items = base_of(value).__iter__(value)
        yield from ((f"[{index}]", item) for index, item in enumerate(items))
    elif issubclass(kind, np.ndarray) and value.dtype.hasobject:  # the collector cannot see these
        yield from ((f".flat[{index}]", item) for index, item in enumerate(value.ravel().tolist()))
    elif kind is GeneratorType:
        yield from ((f".{name}", item) for name, item in inspect.getgeneratorlocals(value).items())


@lru_cache(256)
def _slots(kind: type) -> list[tuple[str, MemberDescriptorType]]:
    held = (member for base in kind.__mro__ for member in vars(base).items())
    return [(f".{name}", slot) for name, slot in held if type(slot) is MemberDescriptorType]


def attributes(value: object) -> Iterator[Member]:
    """Those in its `__dict__` and its slots."""
    with suppress(AttributeError):
        own = object.__getattribute__(value, "__dict__")
        yield from ((f".{name}", item) for name, item in own.items())
    kind: type = type(value)
    for step, slot in _slots(kind):
        with suppress(AttributeError):  # the slot is empty
            yield step, slot.__get__(value)


def _captures(function: FunctionType) -> Iterator[Member]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # not assigned yet
            yield f".{name}", cell.cell_contents
    yield ".__closure__", function.__closure__
    yield ".__defaults__", function.__defaults__
    yield ".__kwdefaults__", function.__kwdefaults__
    yield ".__dict__", vars(function)


def members(value: object) -> Iterator[Member]:
    """What an object holds itself. A function holds its closure and defaults, but no globals."""
    if type(value) in _PLAIN_CONTAINERS and not value and not gc.get_referents(value):
        return  # most are, such as a module's hooks
    is_shared = issubclass(type(value), _SHARED) and not _is_hand_made_module(value)
    if is_shared or _is_namespace_of_module(value):
        return
    if type(value) is FunctionType:
        yield from _captures(value)
        return
    if is_a(value, getattr(sys.modules.get("numba.core.dispatcher"), "Dispatcher", ())):
        yield ".py_func", vars(value).get("py_func")  # the rest is all of Numba's compiler
        return
    yield from _items(value)
    if type(value) in (list, tuple):
        return
    yield from attributes(value)
    yield from _weakly_held(value)
    yield from (("", item) for item in gc.get_referents(value))  # whatever has no name


def reachable(
    roots: Mapping[str, object],
    members_of: Callable[[Any], Iterator[Member]] = members,
) -> Iterator[Member]:
    """Each object once, nearest first, after a path that starts with its root's name.

    None, numbers and strings are left out. To stop at some objects, or to look further into them,
    give a `members_of` that calls `members` for the rest.
    """
    pending = deque(roots.items())
    seen: dict[int, object] = {}  # holding the object keeps its id unique
    while pending:
        path, value = pending.popleft()
        if type(value) not in _ATOMS and id(value) not in seen:
            seen[id(value)] = value
            yield path, value
            pending += [
                (path + step, x)
                for step, x in members_of(value)
                if type(x) not in _ATOMS and id(x) not in seen
            ]
