"""Which of this process's modules a worker needs."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from .. import _frameworks
from .._frameworks.base import Framework
from .._frameworks.sending import can_be_imported, spec_of
from .._objects.captures import Captures
from .._objects.origin import is_installed, is_platform, namespace_of, package_of
from .._objects.reach import is_a


class Loaded(NamedTuple):
    spec: Any
    is_installed: bool
    frameworks: frozenset[str]  # that it is a part of, or imports


# There are thousands, and every check goes through them all.
_known: dict[str, Loaded] = {}
_registry_lock = threading.RLock()


def _describe(name: str) -> Loaded:
    values = () if is_platform(name) else namespace_of(sys.modules[name]).copy().values()
    names = [name, *(namespace_of(v).get("__name__") for v in values if is_a(v, ModuleType))]
    frameworks = frozenset(map(package_of, names)).intersection(_frameworks.NAMES)
    return Loaded(spec_of(name), is_installed(name), frameworks)


def loaded() -> dict[str, Loaded]:
    """Those that a worker can import, in the order that this process did."""
    found = {}
    for name in list(sys.modules):
        spec, known = spec_of(name), _known.get(name)
        if known and known.spec is spec:
            found[name] = known
        elif getattr(spec, "name", None) == name and can_be_imported(name):
            found[name] = _known[name] = _describe(name)
    return found


def builders_on(framework: Framework, modules: Mapping[str, Loaded]) -> list[str]:
    """Those of the installed packages that use the framework, and so may register things in it."""
    installed = {name: m for name, m in modules.items() if m.is_installed and m.spec.has_location}
    packages = {package_of(n) for n, m in installed.items() if framework.name in m.frameworks}
    packages.discard("vmapcheck")
    return [name for name in installed if name.partition(".")[0] in packages]


def _mentions(file: str, words: set[bytes]) -> bool:
    with suppress(OSError):
        return bool(words.intersection(re.findall(rb"\w+", Path(file).read_bytes())))
    return False


def users_registering(
    framework: Framework, captures: Captures, modules: Mapping[str, Loaded]
) -> set[str]:
    """The user's modules that may register something that the function needs, though it names none.

    Such a module may do anything when it is imported, so it is among them only if it speaks of
    such a thing, or the function would import it anyway.
    """
    words = {word.encode() for word in framework.words_of_registrations(captures)}
    return {
        name
        for name, (spec, installed, _) in modules.items()
        if not (installed or is_platform(name))
        and (name in captures.imports or (words and spec.origin and _mentions(spec.origin, words)))
    }


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


@lru_cache(maxsize=256)
def _codes_of(source: bytes, file: str) -> frozenset[CodeType]:
    return frozenset(_codes_in(compile(source, file, "exec", dont_inherit=True)))


def require_sources_unchanged(captures: Captures, modules: Mapping[str, Loaded]) -> None:
    """A worker imports a file as it is now. An import hook's code cannot be held against that."""
    codes: dict[str, set[CodeType]] = {}
    sources = {
        spec.origin
        for name, (spec, installed, _) in modules.items()
        if not (installed or is_platform(name)) and type(spec.loader) is SourceFileLoader
    }
    for function in captures.objects:
        if type(function) is FunctionType and function.__code__.co_filename in sources:
            codes.setdefault(function.__code__.co_filename, set()).add(function.__code__)
    for file, used in codes.items():
        if not used <= _codes_of(Path(file).read_bytes(), file):
            raise ImportError(f"{file} has changed since it was imported")


@contextmanager
def sent_whole(modules: Mapping[str, Loaded]) -> Iterator[None]:
    """Has cloudpickle treat the user's modules that cannot be imported as it treats `__main__`."""
    import cloudpickle

    others = [
        module
        for name, module in sys.modules.copy().items()
        if name not in modules and ("." not in name or spec_of(name))
        if type(module) is ModuleType and module.__name__ == name and not is_installed(name)
    ]
    with _registry_lock:
        others = [
            m for m in others if m.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ]
        for module in others:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in others:
                cloudpickle.unregister_pickle_by_value(module)
