"""The kinds of thing that a snapshot saves."""

from __future__ import annotations

import gc
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, repeat
from operator import is_not
from typing import Any

import numpy as np

from .._engine import contents_of, still_hold
from .reach import base_of

BYTES_FOR_ONE_COST = 4096
_VALUES_FOR_ONE_COST = 32
_UNSET = object()


def _differ(a: list[Any], b: list[Any]) -> bool:
    return len(a) != len(b) or any(map(is_not, a, b))


class Saved(ABC):
    """A record of something that can change."""

    owner: Any
    cost: int = 1  # of `has_changed`, in about microseconds

    @abstractmethod
    def has_changed(self) -> bool: ...

    @abstractmethod
    def restore(self) -> None:
        """A tensor that cannot be mended makes a new one its `owner`, to take its places."""


class Array(Saved):
    """The elements of a NumPy array."""

    def __init__(self, array: np.ndarray[Any, Any]) -> None:
        self.owner = array
        self.cost = 1 + array.nbytes // BYTES_FOR_ONE_COST
        self._view = np.ndarray.view(array, np.ndarray)  # its shape stays, if the array's does not
        self._bytes = self._view.tobytes()

    def has_changed(self) -> bool:
        return self._view.tobytes() != self._bytes

    def restore(self) -> None:
        self._view[...] = np.frombuffer(self._bytes, self._view.dtype).reshape(self._view.shape)


class Place(Saved):
    """Somewhere that refers to objects. It is written to directly, past any hook of its owner's."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        self.values = self.present_values()
        self.cost = 1 + len(self.values) // _VALUES_FOR_ONE_COST

    @abstractmethod
    def present_values(self) -> list[Any]:
        """Empty for a variable that is not set. A mapping gives each key, then its value."""

    @abstractmethod
    def sources(self) -> list[Any]:
        """Where `contents_of` finds its values."""

    def has_changed(self) -> bool:
        return _differ(self.present_values(), self.values)

    def values_at_stake(self) -> list[Any]:
        """A change of this place matters if there is a tensor among these."""
        return self.values + self.present_values()

    def substitute(self, old: object, new: object) -> None:
        if any(value is old for value in self.values):
            self.values = [new if value is old else value for value in self.values]
            self.restore()


class Items(Place):
    """Of a list, a deque or a set."""

    def present_values(self) -> list[Any]:
        return list(base_of(self.owner).__iter__(self.owner))

    def sources(self) -> list[Any]:
        """A subclass may iterate in its own way. While it differs, it seems to change anew."""
        is_plain = type(self.owner) is base_of(self.owner)
        return [self.owner if is_plain else lambda: self.has_changed() and object()]

    def values_at_stake(self) -> list[Any]:
        """One that had no tensors may be a record of the calls, which its owner wants to read."""
        return self.values

    def restore(self) -> None:
        base = base_of(self.owner)
        base.clear(self.owner)
        (set.update if base is set else base.extend)(self.owner, self.values)


class Entries(Place):
    """Of a dict, which may be an object's attributes."""

    def __init__(self, owner: dict[Any, Any]) -> None:
        self._base: Any = OrderedDict if isinstance(owner, OrderedDict) else dict
        super().__init__(owner)

    def present_values(self) -> list[Any]:
        return list(chain.from_iterable(self._base.items(self.owner)))

    def sources(self) -> list[Any]:
        """An ordered dict keeps its order apart from its entries."""
        has_order = self._base is OrderedDict and len(self.values) > 2
        return [self.owner, self._base.keys(self.owner)] if has_order else [self.owner]

    def restore(self) -> None:
        self._base.clear(self.owner)
        for key, value in zip(self.values[::2], self.values[1::2]):
            self._base.__setitem__(self.owner, key, value)


class ClassAttributes(Place):
    def has_only_grown(self) -> bool:
        """Whether all that it had is still as it was."""
        return not _differ(self.present_values()[: len(self.values)], self.values)

    def present_values(self) -> list[Any]:
        return list(chain.from_iterable(vars(self.owner).items()))

    def sources(self) -> list[Any]:
        return gc.get_referents(vars(self.owner))  # the dict behind the proxy

    def restore(self) -> None:
        saved, present = dict(zip(self.values[::2], self.values[1::2])), dict(vars(self.owner))
        for name in present.keys() - saved.keys():
            type.__delattr__(self.owner, name)
        for name, value in saved.items():
            if name not in present or present[name] is not value:
                type.__setattr__(self.owner, name, value)


class Slot(Place):
    """What a descriptor of C's holds: a slot, an object's class, or a variable of a closure."""

    def __init__(self, owner: object, slot: Any) -> None:
        self._slot = slot
        super().__init__(owner)

    def present_values(self) -> list[Any]:
        try:
            return [self._slot.__get__(self.owner)]
        except (AttributeError, ValueError):
            return []

    def sources(self) -> list[Any]:
        return [partial(self._slot.__get__, self.owner)]

    def restore(self) -> None:
        (self._slot.__set__ if self.values else self._slot.__delete__)(self.owner, *self.values)


class Globals(Place):
    """Some variables of a module."""

    def __init__(self, namespace: dict[str, Any], names: Iterable[str]) -> None:
        self._names = list(names)
        super().__init__(namespace)

    def present_values(self) -> list[Any]:
        return list(map(self.owner.get, self._names, repeat(_UNSET)))

    def sources(self) -> list[Any]:
        return [partial(self.owner.get, name, _UNSET) for name in self._names]

    def values_at_stake(self) -> list[Any]:
        """They have nothing to do with each other, so only those that have changed."""
        pairs = zip(self.values, self.present_values())
        return [value for pair in pairs if is_not(*pair) for value in pair]

    def restore(self) -> None:
        for name, value in zip(self._names, self.values):
            if value is _UNSET:
                self.owner.pop(name, None)
            else:
                self.owner[name] = value


class Watch:
    """Tells whether any of some places has changed, many times as quickly as asking each."""

    def __init__(self, places: Sequence[Place]) -> None:
        self._sources = [source for place in places for source in place.sources()]
        self.reset()

    def has_changed(self) -> bool:
        """Since `reset`."""
        return not still_hold(self._sources, self._contents)

    def reset(self) -> None:
        self._contents = contents_of(self._sources)
