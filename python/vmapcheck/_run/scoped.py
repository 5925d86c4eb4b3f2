"""What this thread sees in a `ContextVar` or a `threading.local`, as `with lib.config()` sets.

Neither can be pickled. A worker's imports make its own, which is found by the path to it.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from .._frameworks.sending import Binding
from .._objects.origin import is_platform
from .._objects.reach import Member, is_a, members, reachable

_ABSENT = ...

# The path from its holder, and how many nearer ones have that path, since not every step is named.
_Place = tuple[str, int]


def is_scoped(value: object) -> bool:
    """A framework's own classes hold its settings, which are sent as such."""
    kind = type(value)
    is_subclass = is_a(value, threading.local) and not is_platform(kind.__module__)
    return is_subclass or kind in (ContextVar, threading.local)


def _members(value: object) -> Iterator[Member]:
    """What they hold differs between processes, so no path leads through them."""
    return iter(()) if is_a(value, (ContextVar, threading.local)) else members(value)


def _places(holder: Binding) -> dict[_Place, Any]:
    counts: Counter[str] = Counter()
    places = {}
    for path, value in reachable({"": holder.read()}, _members):
        if is_scoped(value):
            places[path, counts[path]] = value
            counts[path] += 1
    return places


def _state(scoped: Any) -> dict[str, object]:
    if is_a(scoped, threading.local):
        state: dict[str, object] = threading.local.__getattribute__(scoped, "__dict__")
        return state
    try:
        return {"get()": scoped.get()} if scoped else {}
    except LookupError:
        return {}


def _read(holder: Binding, place: _Place, name: str) -> object:
    return _state(_places(holder).get(place)).get(name, _ABSENT)


def _write(holder: Binding, place: _Place, name: str, value: object) -> None:
    scoped = _places(holder).get(place)
    if scoped is None:
        raise LookupError(f"importing does not make {holder.label}{place[0]}")
    if type(scoped) is ContextVar:
        scoped.set(value)
    elif value is _ABSENT:
        _state(scoped).pop(name, None)
    else:
        _state(scoped)[name] = value


def _names(holder: Binding, place: _Place) -> list[str]:
    return sorted(_state(_places(holder).get(place)))


def _keep_only(holder: Binding, place: _Place, names: Sequence[str]) -> None:
    """Importing may have set what the caller has deleted, or never had in its thread."""
    scoped = _places(holder)[place]
    if type(scoped) is ContextVar:
        raise LookupError(f"{holder.label}{place[0]} is set by importing, and cannot be unset")
    for name in _state(scoped).keys() - names:
        del _state(scoped)[name]


def bindings(holders: Sequence[Binding]) -> Iterator[tuple[int, Binding]]:
    """For all that they lead to, each after the index of its nearest holder."""
    roots = {f"{index} ": holder.read() for index, holder in enumerate(holders)}
    for path, scoped in reachable(roots, _members):
        if not is_scoped(scoped):
            continue
        holder = holders[index := int(path.partition(" ")[0])]
        for place in (place for place, found in _places(holder).items() if found is scoped):
            label = holder.label + place[0]
            for name in list(_state(scoped)):
                read, write = (partial(act, holder, place, name) for act in (_read, _write))
                yield index, Binding(f"{label}.{name}", read, write)
            names = partial(_names, holder, place)
            yield index, Binding(label, names, partial(_keep_only, holder, place))
