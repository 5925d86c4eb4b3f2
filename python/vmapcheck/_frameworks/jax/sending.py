"""Sending JAX's primitives and devices to a fresh interpreter."""

from __future__ import annotations

import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from functools import partial
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import jax
from jax.extend.core import Primitive

from ..._objects.captures import Captures
from ..._objects.origin import is_platform
from ..._objects.reach import is_a, members
from ..sending import Binding, Sending, by_name, home_of, imported
from . import release

Table = tuple[str, str]

_UNKNOWN_TARGET = re.compile(r"(?:No FFI handler registered for|custom call to) '?([\w.:]+)")

# A primitive is known by its identity, so one that arrives twice must be made once.
_received: dict[int, Primitive] = {}
_homes: WeakKeyDictionary[Primitive, tuple[str, str] | None] = WeakKeyDictionary()


def _home(primitive: Primitive) -> tuple[str, str] | None:
    """The search is long, so its result is kept for as long as it holds."""
    home = _homes.get(primitive)
    if not home or getattr(sys.modules.get(home[0]), home[1], None) is not primitive:
        home = _homes[primitive] = home_of(primitive)
    return home


def _blank(kind: type[Primitive], identity: int) -> Primitive:
    return _received.setdefault(identity, kind.__new__(kind))


def _rule(primitive: Primitive, table: Table) -> object:
    return release.rule_tables()[table].get(primitive)


def _set_rule(primitive: Primitive, table: Table, rule: object) -> None:
    if rule is None:
        del release.rule_tables()[table][primitive]
    else:
        release.rule_tables()[table][primitive] = rule


def _fill(primitive: Primitive, state: tuple[dict[str, object], Mapping[Table, object]]) -> None:
    """This comes after the primitive exists, since a rule may bind it."""
    attributes, rules = state
    vars(primitive).update(attributes)
    for table, rule in rules.items():
        _set_rule(primitive, table, rule)


def _reduce_primitive(primitive: Primitive) -> tuple[Any, ...]:
    if home := _home(primitive):
        return imported, home
    rules = {name: t[primitive] for name, t in release.rule_tables().items() if primitive in t}
    return _blank, (type(primitive), id(primitive)), (vars(primitive), rules), None, None, _fill


def _set_both(function: Any, states: tuple[object, dict[str, object]]) -> None:
    function.__setstate__(states[0])
    vars(function).update(states[1])


def _reduce_jitted(function: Any) -> tuple[Any, ...]:
    """Its own state lacks its attributes, such as its name and the function that it wraps."""
    make, arguments, state, *_ = function.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    return make, arguments, (state, vars(function)), None, None, _set_both


def _device(platform: str, number: int) -> object:
    return next(device for device in jax.devices(platform) if device.id == number)


def _reference(values: jax.Array) -> object:
    return jax.new_ref(values)


def _is_users(rule: object) -> bool:
    """JAX may have wrapped it."""
    functions = rule, *(member for _, member in members(rule))
    return any(type(f) is FunctionType and not is_platform(f.__module__) for f in functions)


def _rules_in_use(captures: Captures) -> Iterator[tuple[Primitive, Table, bool]]:
    """All of the imported primitives that a function leads to, and any that replace JAX's own."""
    primitives = {value for value in captures.objects if is_a(value, Primitive)}
    own = [p for p in primitives if (home := _home(p)) and not is_platform(home[0])]
    for name, table in release.rule_tables().items():
        yield from ((primitive, name, False) for primitive in own)
        for key, rule in table.items():
            is_replaced = isinstance(key, Primitive) and _is_users(rule)
            if is_replaced and (home := _home(key)) and is_platform(home[0]):
                yield key, name, True


class JaxSending(Sending):
    settings_come_first = True
    modules_of_caches = ("ml_dtypes",)

    def reduce(self, value: Any) -> tuple[Any, ...] | None:
        if isinstance(value, Primitive):
            return _reduce_primitive(value)
        if isinstance(value, jax.Device):
            return _device, (value.platform, value.id)
        if type(value) is release.JITTED:
            return by_name(value) or _reduce_jitted(value)
        if type(value) is jax.custom_vjp:  # its `__new__` wants arguments that pickle does not give
            return object.__new__, (jax.custom_vjp,), vars(value)
        if type(value) is type(jax.default_matmul_precision) and (home := home_of(value)):
            return imported, home  # a setting, as one that decorates a function
        if type(value) is getattr(jax, "Ref", None):  # JAX 0.12 cannot unpickle one
            return _reference, (value[...],)
        return None

    def contexts(self) -> list[Callable[[], AbstractContextManager[Any]]]:
        return release.meshes()

    def bindings(self, captures: Captures) -> Iterator[Binding]:
        for primitive, table, is_patch in _rules_in_use(captures):
            read, write = partial(_rule, primitive, table), partial(_set_rule, primitive, table)
            label = f"the rule for {primitive.name} in {'.'.join(table)}"
            yield Binding(label, read, write, is_patch)

    def forget(self) -> None:
        for table in release.rule_tables().values():
            for primitive in _received.values():
                table.pop(primitive, None)
        _received.clear()

    def words_of_registrations(self, captures: Captures) -> list[str]:
        calls_out = captures.words & {"ffi_call", "ffi_lowering", "custom_call"}
        return ["register_ffi_target", "register_custom_call_target"] if calls_out else []

    def unsent(self, report: str) -> str | None:
        match = _UNKNOWN_TARGET.search(report)
        return match and f"the FFI target {match[1]}"
