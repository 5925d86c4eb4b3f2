"""What a framework keeps beside a function: its settings, and tensors that can be written to."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .._objects.snapshot import Keeper, Snapshot
from .tensors import Tensors


class Setting(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], object]


_PYTHONS_SETTINGS = {
    "recursion limit": Setting(sys.getrecursionlimit, sys.setrecursionlimit),
    "NumPy's errors": Setting(np.geterr, lambda handling: np.seterr(**handling)),
}


class State(Tensors, Keeper):
    def settings(self) -> Mapping[str, Setting]:
        """All that is set for the process or the thread, and may change what a call gives."""
        return _PYTHONS_SETTINGS

    def read_settings(self) -> dict[str, Any]:
        return {name: setting.read() for name, setting in self.settings().items()}

    def adopt_settings(self, values: Mapping[str, Any]) -> None:
        for name, setting in self.settings().items():
            if name in values and setting.read() != values[name]:
                setting.write(values[name])

    def random_state(self) -> object:
        """Something that compares unequal after random numbers have been drawn."""
        setting = self.settings().get("random state")
        return setting and setting.read()

    def seed(self, seed: int) -> None:
        """Of the generator whose state is `random_state`."""

    @contextmanager
    def state_preserved(self, *roots: object) -> Iterator[None]:
        """Restores the settings, and what a function and its arguments lead to."""
        settings, snapshot = self.read_settings(), Snapshot(self, roots)
        try:
            yield
        finally:
            self.adopt_settings(settings)
            snapshot.restore()
