"""What a framework keeps beside a function: its settings, and tensors that can be written to."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._places import Saved
from .._snapshot import Snapshot
from .tensors import Tensors


class Setting(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], object]


_PYTHONS_SETTINGS = {
    "recursion limit": Setting(sys.getrecursionlimit, sys.setrecursionlimit),
    "NumPy's errors": Setting(np.geterr, lambda handling: np.seterr(**handling)),
}


class State(Tensors):
    def settings(self) -> Mapping[str, Setting]:
        """All that is set for the process or the thread, and may change what a call gives."""
        return _PYTHONS_SETTINGS

    def read_settings(self) -> dict[str, Any]:
        return {name: setting.read() for name, setting in self.settings().items()}

    def adopt_settings(self, values: Mapping[str, Any]) -> None:
        for name, setting in self.settings().items():
            if name in values and setting.read() != values[name]:
                setting.write(values[name])

    def is_module(self, value: object) -> bool:
        """Whether all its attributes are state, as a layer's or an optimizer's are."""
        return False

    def save(self, value: object) -> Saved | None:
        """None for anything but a tensor that can be written to."""
        return None

    def save_generator(self, value: Any) -> Callable[[], object] | None:
        """For a generator of random numbers, the call that puts it back to its present state."""
        kind = type(value)
        if issubclass(kind, np.random.BitGenerator):  # it has the state of NumPy's `Generator`
            return partial(setattr, value, "state", value.state)
        if issubclass(kind, np.random.RandomState):
            return partial(value.set_state, value.get_state(legacy=False))
        if issubclass(kind, random.Random) and not issubclass(kind, random.SystemRandom):
            return partial(value.setstate, value.getstate())
        return None

    def members(self, value: Any) -> list[object] | None:
        """What one of its objects leads to, if that is not what the object holds in Python."""
        return None

    def ops_named(self, words: Iterable[str]) -> Iterable[object]:
        """The custom ops that code with these names in it may look up."""
        return ()

    @contextmanager
    def state_preserved(self, *roots: object) -> Iterator[None]:
        """Restores the settings, and what a function and its arguments lead to."""
        settings, snapshot = self.read_settings(), Snapshot(self, roots)
        try:
            yield
        finally:
            self.adopt_settings(settings)
            snapshot.restore()
