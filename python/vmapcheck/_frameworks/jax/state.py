"""JAX's settings, and saving its Refs."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any

import jax
from jax.extend.core import Primitive

from ..._objects.origin import is_platform
from ..._objects.places import Saved
from ..._objects.reach import Member, is_a, members, reachable
from ..state import Setting, State
from . import release

_CACHE = type(cache(abs))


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


class _SavedCache(Saved):
    """A `functools.cache`, in which a traced call leaves tracers where another leaves arrays."""

    def __init__(self, cache: Any) -> None:
        self.owner = cache
        self._misses = cache.cache_info().misses

    def has_changed(self) -> bool:
        before, self._misses = self._misses, self.owner.cache_info().misses
        held = reachable({"": self.owner}, self._members) if before != self._misses else ()
        return any(is_a(value, jax.core.Tracer) for _, value in held)

    def _members(self, value: object) -> Iterator[Member]:
        return iter(()) if callable(value) and value is not self.owner else members(value)

    def restore(self) -> None:
        self.owner.cache_clear()
        self._misses = 0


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
        if is_a(value, _CACHE) and not is_platform(value.__module__):
            return _SavedCache(value)
        return _SavedRef(value) if is_a(value, release.REFS) else super().save(value)

    def is_transient(self, value: object) -> bool:
        return is_a(value, jax.core.Tracer)

    def members(self, value: Any) -> list[object] | None:
        kind = type(value)
        if issubclass(kind, Primitive):
            return [vars(value), *(table.get(value) for table in release.rule_tables().values())]
        if kind is release.JITTED:  # it leads to JAX's caches too
            return [getattr(value, "__wrapped__", None)]
        return [] if issubclass(kind, (jax.Array, jax.core.Tracer, *release.REFS)) else None
