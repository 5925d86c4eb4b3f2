"""MLX's settings, and saving its arrays."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from copy import copy
from typing import Any

import mlx.core as mx

from ..._objects.places import Saved
from ..._objects.reach import is_a
from ..state import Setting, State

_random: Any = mx.random  # its stubs lack `state`


def _random_seed() -> int:
    """The seed that gives the present state, which recent releases let no one assign to."""
    high, low = _random.state[0].tolist()
    return int(high << 32 | low)


_SETTINGS = {
    "device": Setting(
        lambda: (mx.default_device().type, index_of(mx.default_device())),
        lambda device: mx.set_default_device(mx.Device(*device)),
    ),
    "random state": Setting(_random_seed, mx.random.seed),
}


def index_of(device: mx.Device) -> int:
    """It shows only in the text, as in "Device(gpu, 1)"."""
    return int(repr(device).strip(")").rpartition(" ")[2])


class _SavedArray(Saved):
    """An array is a handle, which `+=` and item assignment point at other values."""

    cost = 5

    def __init__(self, array: mx.array) -> None:
        self.owner = array
        self._copy = copy(array)

    def has_changed(self) -> bool:
        """There is no telling: one that a lane has been added to cannot even be evaluated."""
        return True

    def restore(self) -> None:
        if (self.owner.shape, self.owner.dtype) == (self._copy.shape, self._copy.dtype):
            self.owner[()] = self._copy
        else:  # `+=` has widened it, and nothing narrows an array in place
            self.owner = copy(self._copy)


class MlxState(State):
    def settings(self) -> Mapping[str, Setting]:
        return {**super().settings(), **_SETTINGS}

    def seed(self, seed: int) -> None:
        mx.random.seed(seed)

    def is_module(self, value: object) -> bool:
        kinds = (("mlx.nn", "Module"), ("mlx.optimizers", "Optimizer"))
        return any(is_a(value, getattr(sys.modules.get(m), k, ())) for m, k in kinds)

    def save(self, value: Any) -> Saved | None:
        return _SavedArray(value) if is_a(value, mx.array) else super().save(value)
