"""Sending a class to a fresh interpreter along with its entry in the pytree registry."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import _frameworks
from .._frameworks.base import Framework
from .._frameworks.sending import imported
from .._objects.origin import is_installed
from .._script import source
from .._script.classes import own_fields


def _complete(kind: type, parts: tuple[Callable[..., None] | None, Any, str, partial[Any]]) -> None:
    """An import or a base may have registered the class by now."""
    set_state, state, framework, register = parts
    if set_state:
        set_state(kind, state)
    if _frameworks.load(framework).registration(kind) is None:
        register()


@dataclasses.dataclass
class _Field:
    """Arrives as a field with this metadata. Its default comes with the rest of the class."""

    metadata: dict[Any, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(dataclasses.field, metadata=self.metadata, kw_only=True), ()


def _declarations(kind: type) -> dict[str, object]:
    """What a base needs to see of a dataclass to register it, as `equinox.Module` does."""
    fields = {field.name: _Field(dict(field.metadata)) for field in own_fields(kind)}
    return {**fields, "__annotations__": dict.fromkeys(fields, object)}


def reduce(kind: type, usual: Any, framework: Framework) -> Any:
    """`usual` is how cloudpickle would send it: whole, or by name if that is `NotImplemented`."""
    register = framework.registration(kind)
    if register is None:
        return usual
    if usual is NotImplemented:
        is_users = any(map(source.is_users, register.args))
        if is_installed(kind.__module__) and not is_users:
            return usual
        usual = imported, (kind.__module__, kind.__qualname__), None, None, None, None
    make, arguments, state, _, _, set_state = usual
    if set_state and any(is_installed(base.__module__) for base in kind.__mro__[1:-1]):
        metaclass, name, bases, members, *rest = arguments
        arguments = metaclass, name, bases, members | _declarations(kind), *rest
    return make, arguments, (set_state, state, framework.name, register), None, None, _complete
