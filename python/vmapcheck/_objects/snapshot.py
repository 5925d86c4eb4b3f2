"""Putting back the state that calls of a function have changed."""

from __future__ import annotations

import inspect
import random
from abc import ABC, abstractmethod
from argparse import Namespace
from collections import ChainMap, UserDict, UserList, defaultdict, deque
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, filterfalse
from types import CellType, FunctionType, MemberDescriptorType, SimpleNamespace
from typing import Any

import numpy as np

from .captures import Captures, Explorer
from .origin import is_installed, is_platform, package_of
from .places import Array, ClassAttributes, Entries, Globals, Items, Place, Saved, Slot, Watch
from .reach import CONTAINERS, Member, base_of, is_a, members, reachable

# Classes of Python's that only hold what users put in them.
_HOLDERS = (SimpleNamespace, Namespace, UserDict, UserList, ChainMap, partial)
# How much is compared after every call, in the units of `Saved.cost`. Some milliseconds' worth.
_BUDGET = 5000


class Keeper(Explorer, ABC):
    """What a framework knows of the state in its own objects."""

    @abstractmethod
    def is_tensor(self, value: object) -> bool: ...

    def is_module(self, value: object) -> bool:
        """Whether all its attributes are state, as a layer's or an optimizer's are."""
        return False

    def is_transient(self, value: object) -> bool:
        """Whether it is a tensor of a transform's, and so of no use once that is over."""
        return False

    def save(self, value: Any) -> Saved | None:
        """None for anything but a tensor or an array that can be written to."""
        is_array = is_a(value, np.ndarray) and value.flags.writeable and not value.dtype.hasobject
        return Array(value) if is_array else None

    def save_generator(self, value: Any) -> Callable[[], object] | None:
        """For a generator of random numbers, the call that puts it back to its present state."""
        if is_a(value, np.random.BitGenerator):  # it has the state of NumPy's `Generator`
            return partial(setattr, value, "state", value.state)
        if is_a(value, np.random.RandomState):
            return partial(value.set_state, value.get_state(legacy=False))
        if is_a(value, random.Random) and not is_a(value, random.SystemRandom):
            return partial(value.setstate, value.getstate())
        return None


def _captures(framework: Keeper, roots: Sequence[object]) -> Captures:
    """Of the installed packages, only the function's own is searched for globals."""
    function = roots[0]
    while isinstance(function, partial):
        function = function.func
    package = package_of(getattr(getattr(function, "__self__", function), "__module__", None))
    return Captures(framework, roots, lambda m: not is_installed(m) or package_of(m) == package)


def _data(value: object) -> Iterator[Member]:
    return iter(()) if inspect.isroutine(value) else members(value)


def _data_in(values: Sequence[object]) -> Iterator[object]:
    return (value for _, value in reachable({"": tuple(values)}, _data))


def _is_array(framework: Keeper, value: object) -> bool:
    return is_a(value, np.ndarray) or framework.is_tensor(value)


def _holds_tensors(framework: Keeper, values: Sequence[object]) -> bool:
    return any(_is_array(framework, value) for value in _data_in(values))


def _without_tensors(framework: Keeper, values: Sequence[object]) -> dict[int, object]:
    """By id. There may be thousands that lead to the same objects, so one search serves all."""
    holders: dict[int, list[object]] = defaultdict(list)

    def noting(value: object) -> Iterator[Member]:
        for _, member in () if _is_array(framework, value) else _data(value):
            holders[id(member)].append(value)
            yield "", member

    found = [value for _, value in reachable({"": tuple(values)}, noting)]
    arrays = {str(i): value for i, value in enumerate(found) if _is_array(framework, value)}
    upwards = reachable(arrays, lambda value: (("", holder) for holder in holders[id(value)]))
    with_tensors = {id(value) for _, value in upwards}
    return {id(value): value for value in values if id(value) not in with_tensors}


def _parts_of_modules(framework: Keeper, objects: Sequence[object]) -> set[int]:
    """The ids of the modules, and of the plain data in them.

    A hook is no such data, and nor is a library's object, which may stand for a file or a thread.
    """

    def is_part(value: object) -> bool:
        is_plain = is_a(value, CONTAINERS + _HOLDERS) or not is_installed(type(value).__module__)
        return framework.is_module(value) or (is_plain and not callable(value))

    def parts(value: object) -> Iterator[Member]:
        return (member for member in members(value) if is_part(member[1]))

    modules = tuple(filter(framework.is_module, objects))
    return {id(value) for path, value in reachable({"": modules}, parts) if path}


def _attributes(owner: object) -> Iterator[Place]:
    yield Slot(owner, vars(object)["__class__"])  # a lazy module changes it
    for base in type(owner).__mro__:
        if "__slots__" in vars(base) and not is_platform(base.__module__):
            slots = (slot for slot in vars(base).values() if type(slot) is MemberDescriptorType)
            yield from (Slot(owner, slot) for slot in slots)


def _is_code(place: Place) -> bool:
    return any(is_a(value, (FunctionType, type)) for value in place.values)


def _variables(captures: Captures, functions: Sequence[FunctionType]) -> list[Place]:
    """A library's closures are many, and mostly hold the functions that its decorators wrap."""
    cells = (cell for function in functions for cell in function.__closure__ or ())
    contents = (Slot(cell, vars(CellType)["cell_contents"]) for cell in cells)
    return [
        *(Globals(namespace, names) for namespace, names in captures.globals),
        *map(ClassAttributes, captures.classes),
        *filterfalse(_is_code, contents),
    ]


@dataclass
class _Group:
    """What belongs together, such as a cache and the flag that says it is filled."""

    places: list[Place]
    is_module: bool = False


class Snapshot:
    """The state that some roots lead to, of which the first is a function.

    Tensors and modules are always restored. Any other object is restored whole if a place in it
    that holds tensors has changed, and the variables of functions count as one such object. So a
    counter or a list that only records the calls keeps its record, as does each of the `logs`.

    A place that plain calls leave alone and vmap changes belongs to a rule, as its cache does.
    Rewinding that would hide a rule that goes stale, so it keeps its contents too.
    """

    def __init__(
        self, framework: Keeper, roots: Sequence[object], logs: Container[int] = ()
    ) -> None:
        self._framework = framework
        self._logs = logs
        self._rewinds = 0
        self._is_after_vmap = False
        self._is_of_rule: dict[Place, bool] = {}  # for those that have changed
        self._seen: set[int] = set()
        self._groups: dict[Saved, _Group] = {}
        captures = _captures(framework, roots)
        self._add_objects(captures.objects)
        self._add_variables(captures, roots)
        self._tensors = list(filter(None, map(framework.save, captures.objects)))
        self._generators = list(filter(None, map(framework.save_generator, captures.objects)))

    def _containers(self, values: Sequence[object]) -> Iterator[Place]:
        """Those among the values, and in them, that no group has yet."""
        pending = list(values)
        while pending:
            value: Any = pending.pop()
            if is_a(value, CONTAINERS) and id(value) not in self._seen:
                self._seen.add(id(value))
                base = base_of(value)
                pending += dict.values(value) if base is dict else base.__iter__(value)
                if base is not tuple:
                    yield Entries(value) if base is dict else Items(value)

    def _add_objects(self, objects: Sequence[object]) -> None:
        owners = [value for value in objects if self._framework.is_module(value)]
        for value in objects:
            is_users = is_a(value, _HOLDERS) or not is_platform(type(value).__module__)
            if is_users and not (is_a(value, type) or self._framework.is_module(value)):
                owners.append(value)
        parts = _parts_of_modules(self._framework, objects)
        owners.sort(key=lambda owner: id(owner) not in parts)
        # Modules claim their containers before any other owner can, and each claims itself first.
        claimed = {id(owner) for owner in owners}
        self._seen |= claimed
        for owner in owners:
            self._seen.remove(id(owner))
            held: list[object] = [owner]
            with suppress(AttributeError):
                held.append(object.__getattribute__(owner, "__dict__"))
            if is_a(owner, partial):
                held += [member for _, member in members(owner)]
            places = list(_attributes(owner))
            held += (value for place in places for value in place.values)
            self._add(_Group(places + list(self._containers(held)), id(owner) in parts))

    def _add_variables(self, captures: Captures, roots: Sequence[object]) -> None:
        functions = [
            value
            for value in captures.objects
            if type(value) is FunctionType and not is_platform(value.__globals__.get("__name__"))
        ]
        variables = _variables(captures, functions)
        held = [*roots, *(value for place in variables for value in place.values)]
        for function in functions:
            held += function.__defaults__, function.__kwdefaults__
            held += [] if is_installed(function.__globals__.get("__name__")) else [vars(function)]
        self._add(_Group(variables + list(self._containers(held))))

    def _add(self, group: _Group) -> None:
        self._groups.update(dict.fromkeys(group.places, group))

    def _matters(self, place: Saved) -> bool:
        if not isinstance(place, Place) or self._groups[place].is_module:
            return True
        is_log = id(place.owner) in self._logs
        if place not in self._is_of_rule:
            self._is_of_rule[place] = self._is_after_vmap and place in self._watched
        if self._is_of_rule[place]:
            return any(map(self._framework.is_transient, _data_in(place.values_at_stake())))
        return not is_log and _holds_tensors(self._framework, place.values_at_stake())

    def _is_cache(self, place: Place) -> bool:
        is_of_rule = self._is_of_rule.get(place, False)
        return is_of_rule and _holds_tensors(self._framework, place.values_at_stake())

    def _restore(self, candidates: Sequence[Saved]) -> list[Saved]:
        """Those that have changed and matter, which it returns, and the rest of their groups."""
        changed = [saved for saved in candidates if saved.has_changed() and self._matters(saved)]
        groups = {id(group): group for saved in changed if (group := self._groups.get(saved))}
        for group in groups.values():
            for place in group.places:
                if place.has_changed():
                    place.restore()
        for saved in changed:
            if not isinstance(saved, Place):
                self._restore_tensor(saved)
        return changed

    def _restore_tensor(self, tensor: Saved) -> None:
        before = tensor.owner
        tensor.restore()
        if tensor.owner is not before:
            for place in self._groups:
                assert isinstance(place, Place)
                place.substitute(before, tensor.owner)

    @cached_property
    def _everything(self) -> list[Saved]:
        return sorted([*self._groups, *self._tensors], key=lambda saved: saved.cost)

    @cached_property
    def _watched(self) -> list[Saved]:
        totals = accumulate(saved.cost for saved in self._everything)
        return [saved for saved, total in zip(self._everything, totals) if total <= _BUDGET]

    def has_changed(self) -> bool:
        """In any place, whether or not that matters. Python itself adds attributes to classes."""
        return any(
            not place.has_only_grown() if type(place) is ClassAttributes else place.has_changed()
            for place in self._groups
            if not (isinstance(place, Place) and self._is_cache(place))
        )

    def restore(self) -> None:
        self._restore(self._everything)
        for restore_generator in self._generators:
            restore_generator()

    def rewind(self, *, is_after_vmap: bool = False) -> None:
        """As `restore`, for use between many calls.

        Generators are left to run on, or a function that draws from one would seem repeatable.
        Comparing a large model or data set would take longer than the calls do. So what exceeds
        the budget, and has never changed, is compared only the 1st, 2nd, 4th, 8th... time.
        """
        self._rewinds += 1
        self._is_after_vmap = is_after_vmap
        if self._rewinds.bit_count() == 1:
            self._watch_too(self._restore(self._everything))
        elif self._watch.has_changed():
            self._restore(self._watched)
        else:
            for tensor in self._watched_tensors:
                if tensor.has_changed():
                    self._restore_tensor(tensor)
            return
        self._watch.reset()

    def _watch_too(self, changed: list[Saved]) -> None:
        if self._rewinds == 1 or not set(changed) <= set(self._watched):
            self._watched = list(dict.fromkeys(self._watched + changed))
            self._watch = Watch([saved for saved in self._watched if isinstance(saved, Place)])
            self._watched_tensors = [s for s in self._watched if not isinstance(s, Place)]


def after_first_call(
    framework: Keeper, roots: Sequence[object], call: Callable[[], object]
) -> Snapshot:
    """A snapshot that keeps what the function sets up on first use, as a lazy module does."""
    objects = _captures(framework, roots).objects
    logs = _without_tensors(framework, [value for value in objects if is_a(value, (list, deque))])
    with suppress(Exception):  # whoever calls it next reports that
        call()
    return Snapshot(framework, roots, logs)
