"""Telling whether a check has left anything behind in the modules of a worker.

The user's modules are watched to any depth. An installed package is watched for what patching,
configuring or registering changes: its variables, its classes, and the objects and tables in them.
"""

from __future__ import annotations

import gc
import math
import sys
import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import filterfalse
from logging import Logger
from types import CellType, FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from .. import _engine
from .._frameworks.base import Framework
from .._objects.origin import is_installed, is_platform, namespace_of, package_of
from .._objects.reach import is_a, members

_ABSENT = ...
_TABLES = (dict, list, set, deque)
_CODE = (FunctionType, CellType, type(cache(abs)))
_STEPS_INTO_PACKAGES = 2
# What Python and the frameworks note in a module, a class or a function as they first need it.
_NOTES = frozenset(
    {"__builtins__", "__slotnames__", "__warningregistry__", "__annotations__", "__dynamo_disable"}
)
_HOOK_COUNTER = "torch.utils.hooks", "next_id"  # blame sets hooks, and takes them off again
_NOT_ENTERED = _NOTES | {"__spec__", "__loader__", "__path__"}
# Each check sets or clears these, or they serve only to send it.
_UNWATCHED = ("__main__", "__mp_main__", "cloudpickle", "vmapcheck")


def _contents(holder: Any) -> dict[Any, object]:
    if is_a(holder, dict):
        return dict(dict.items(holder))
    if is_a(holder, set):
        return dict.fromkeys(set.__iter__(holder))
    if type(holder) is FunctionType:
        return {"__code__": holder.__code__, "__defaults__": holder.__defaults__}
    return dict(enumerate(gc.get_referents(holder)))


def _attributes_of(value: object) -> dict[str, Any] | None:
    if is_a(value, type):
        own: dict[str, Any] = gc.get_referents(vars(type)["__dict__"].__get__(value))[0]
        return own
    if is_a(value, threading.local):
        return vars(value)
    # A lazy proxy has a property in its place, which would wake it.
    slot = next((vars(b)["__dict__"] for b in type(value).__mro__ if "__dict__" in vars(b)), None)
    is_plain = type(slot) in (GetSetDescriptorType, MemberDescriptorType)
    return slot.__get__(value) if slot and is_plain else None


class Baseline:
    """What the modules held when it was last updated."""

    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self._modules: set[str] = set()
        self._seen: dict[int, object] = {}  # holding an object keeps its id unique
        self._holders: list[Any] = []
        self._records: list[tuple[str, dict[Any, object]]] = []  # their modules and contents
        self._fingerprints = b""

    def new_modules(self) -> list[str]:
        return list(filterfalse(self._modules.__contains__, sys.modules.copy()))

    def _is_cache(self, module: str) -> bool:
        return module.startswith(self._framework.modules_of_caches)

    def _watch(self, holder: object, module: str) -> None:
        self._records.append((module, _contents(holder)))
        self._holders.append(holder)

    def _step_into(self, value: Any, module: str, steps: float) -> Iterator[object]:
        """Watches it, and gives what it holds."""
        is_users = steps == math.inf
        if is_users and (own := self._framework.members(value)) is not None:
            yield from own
        elif is_a(value, _TABLES):
            self._watch(value, module)
            yield from self._records[-1][1].values()
        elif is_users or not (
            type(value) is FunctionType or self._is_cache(type(value).__module__)
        ):
            attributes = _attributes_of(value)
            if is_a(attributes, dict) and id(attributes) not in self._seen:
                self._seen[id(attributes)] = attributes
                yield from self._step_into(attributes, module, steps)
            if is_users:
                yield from (member for _, member in members(value))
                if is_a(value, _CODE) or "__slots__" in vars(type(value)):
                    self._watch(value, module)

    def _explore(self, values: list[Any], module: str) -> None:
        """Of Python's own modules and NumPy's, only the classes: their tables are caches."""
        is_basic = is_platform(module) and package_of(module) != self._framework.name
        steps = math.inf if not is_installed(module) else 1 if is_basic else _STEPS_INTO_PACKAGES
        while values and steps:
            fresh = {id(v): v for v in values if gc.is_tracked(v) or type(v) is dict}
            values = []
            for key, value in fresh.items():
                if key in self._seen or is_a(value, (ModuleType, Logger)):
                    continue
                is_class = is_a(value, type)
                if (
                    is_class
                    and not is_installed(module)
                    and is_installed(vars(value).get("__module__", "builtins"))
                ):
                    continue
                if is_class or not is_basic:
                    self._seen[key] = value
                    with suppress(Exception):  # a proxy may refuse to be looked into
                        values += self._step_into(value, module, steps)
            steps -= 1

    def _changed(self) -> list[int]:
        now, before = _engine.fingerprints(self._holders), self._fingerprints
        self._fingerprints = now
        known = np.frombuffer(before, np.uint64)
        return np.flatnonzero(np.frombuffer(now, np.uint64, len(known)) != known).tolist()

    def update(self) -> None:
        """Takes all as it is now. Installed modules come first, to claim what is theirs."""
        starts = self._changed()
        for name in sorted(self.new_modules(), key=is_installed, reverse=True):
            self._modules.add(name)
            if is_a(module := sys.modules[name], ModuleType):
                namespace = namespace_of(module)
                self._seen[id(namespace)] = namespace
                if not (name.startswith(_UNWATCHED) or self._is_cache(name)):
                    starts.append(len(self._holders))
                    self._watch(namespace, name)
        for index in starts:
            name, contents = self._records[index][0], _contents(self._holders[index])
            self._records[index] = name, contents
            self._explore([v for k, v in contents.items() if k not in _NOT_ENTERED], name)
        self._fingerprints = _engine.fingerprints(self._holders)

    def _is_harmless(self, index: int, key: Any, old: object, new: Any) -> bool:
        """Whether it is only how a package imports, sets up or remembers something on first use."""
        module, holder = self._records[index][0], self._holders[index]
        if old is not _ABSENT:
            is_private = type(key) is str and key.startswith("_") and is_platform(module)
            return (is_private or (module, key) == _HOOK_COUNTER) and not (
                callable(old) or callable(new)
            )
        if key in _NOTES or not is_installed(module):
            return key in _NOTES
        if type(key) is str:
            is_import = is_a(new, ModuleType) or (
                is_a(new, type) and new.__name__ == key.strip("_")
            )
            is_table = is_a(holder, dict) and "__doc__" not in holder
            return is_import or (is_platform(module) and is_table and not callable(new))
        hashing: object = type(key).__hash__
        if gc.is_tracked(key) and hashing is object.__hash__:
            return id(key) not in self._seen  # no later check has a class that this one has made
        is_memo = is_platform(module) and is_a(holder, dict) and not callable(new)
        return is_memo or is_a(key, weakref.ref)

    def has_residue(self) -> bool:
        """Whether anything has changed that could matter to a later check."""
        for index in self._changed():
            before, now = self._records[index][1], _contents(self._holders[index])
            for key in before | now:
                old, new = before.get(key, _ABSENT), now.get(key, _ABSENT)
                if old is not new and not self._is_harmless(index, key, old, new):
                    return True
        return False
