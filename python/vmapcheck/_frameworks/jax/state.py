"""JAX's settings, and saving its Refs."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
from jax.extend.core import Primitive

from ..._objects.places import Saved
from ..._objects.reach import is_a
from ..state import Setting, State
from . import release


class _SavedRef(Saved):
    cost = 100

    def __init__(self, ref: Any) -> None:
        self.owner = ref
        self._values = ref[...]

    def has_changed(self) -> bool:
        """To compare would cost more than to write."""
        return True

    def restore(self) -> None:
        self.owner[...] = self._values


class JaxState(State):
    def settings(self) -> Mapping[str, Setting]:
        """A value is the thread's, where a context manager has set one."""
        options = {
            name: Setting(partial(jax.config._read, name), partial(jax.config.update, name))
            for name in jax.config.values
        }
        return {**super().settings(), **options}

    def is_module(self, value: object) -> bool:
        return is_a(value, getattr(sys.modules.get("flax.nnx"), "Module", ()))

    def save(self, value: object) -> Saved | None:
        return _SavedRef(value) if is_a(value, release.REFS) else super().save(value)

    def members(self, value: Any) -> list[object] | None:
        kind = type(value)
        if issubclass(kind, Primitive):
            return [vars(value), *(table.get(value) for table in release.rule_tables().values())]
        if kind is release.JITTED:  # it leads to JAX's caches too
            return [getattr(value, "__wrapped__", None)]
        return [] if issubclass(kind, (jax.Array, jax.core.Tracer, *release.REFS)) else None
