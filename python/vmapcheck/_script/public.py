"""The names that libraries give their own functions, classes and constants."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from . import source
from .names import attribute, is_name
from .program import Program


def _public_namespaces(program: Program, value: object) -> Iterator[tuple[str, object]]:
    yield from ((name, sys.modules.get(name)) for name in program.spelling.namespaces)
    home = str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0]
    roots = {program.framework.name, home.lstrip("_")}
    names = [n for n in list(sys.modules) if n.partition(".")[0] in roots and "._" not in n]
    for name in sorted(filter(source.is_library, names), key=lambda n: (n.count("."), n)):
        yield name, sys.modules[name]


def _public_places(program: Program, value: object) -> Iterator[tuple[str, str]]:
    """Each module that has it, with its name there."""
    for path, namespace in _public_namespaces(program, value):
        for name, member in getattr(namespace, "__dict__", {}).items():
            if member is value and is_name(name) and name[0] != "_":
                yield path, name


def public_name(program: Program, value: Any) -> str | None:
    if isinstance(value, ModuleType):
        if not source.is_importable(value.__name__):
            raise source.UnwritableError
        return program.module(value.__name__)
    own = getattr(value, "__name__", None)
    if isinstance(own, str) and getattr(sys.modules["builtins"], own, None) is value:
        return own
    if places := list(_public_places(program, value)):
        path, name = next((place for place in places if place[1] == own), places[0])
        return f"{program.module(path)}.{name}"
    for path, kind in (("torch", "Tensor"), ("mlx.core", "array")):
        owner = getattr(sys.modules.get(path), kind, None)
        if isinstance(own, str) and getattr(owner, own, None) is value:
            return f"{program.module(path)}.{kind}.{own}"
    module, qualified = getattr(value, "__module__", ""), str(getattr(value, "__qualname__", ""))
    found: object = sys.modules.get(module)
    for part in qualified.split("."):
        found = getattr(found, part, None)
    is_found = found is value and source.is_library(module)
    return attribute(program.module(module), *qualified.split(".")) if is_found else None
