"""Which of this process's modules a worker needs."""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from .. import _frameworks
from .._frameworks.sending import can_be_imported, spec_of
from .._objects.captures import Captures
from .._objects.origin import is_installed, is_platform, namespace_of, package_of
from .._objects.reach import is_a


class Loaded(NamedTuple):
    spec: Any
    is_installed: bool
    frameworks: frozenset[str]  # that it is a part of, or imports


_registry_lock = threading.RLock()


def _describe(name: str) -> Loaded:
    values = () if is_platform(name) else namespace_of(sys.modules[name]).copy().values()
    names = [name, *(namespace_of(v).get("__name__") for v in values if is_a(v, ModuleType))]
    frameworks = frozenset(map(package_of, names)).intersection(_frameworks.NAMES)
    return Loaded(spec_of(name), is_installed(name), frameworks)


def _folder_of(spec: Any) -> str:
    """The entry of `sys.path` that leads to a module at the top level."""
    return str(Path(spec.origin).parents[spec.submodule_search_locations is not None])


class Modules:
    """Those of this process. There are thousands, so `present` makes this anew only if it must."""

    def __init__(self, earlier: Modules | None) -> None:
        self._all = sys.modules.copy()
        self.loaded: dict[str, Loaded] = {}  # those that a worker can import, in their order
        for name in self._all:
            spec, known = spec_of(name), earlier and earlier.loaded.get(name)
            if known and known.spec is spec:
                self.loaded[name] = known
            elif getattr(spec, "name", None) == name and can_be_imported(name):
                self.loaded[name] = _describe(name)
        self.users = {
            name: m for name, m in self.loaded.items() if not (m.is_installed or is_platform(name))
        }
        self._folders = {
            name: _folder_of(m.spec)
            for name, m in self.loaded.items()
            if m.is_installed and m.spec.has_location and "." not in name and not is_platform(name)
        }
        self._unimportable = [
            module
            for name, module in self._all.items()
            if name not in self.loaded and ("." not in name or spec_of(name))
            if type(module) is ModuleType and module.__name__ == name and not is_installed(name)
        ]
        self._states = self._present_states()
        self._builders: dict[str, tuple[str, ...]] = {}

    def _present_states(self) -> list[object]:
        """An import may end, or a module be reloaded, with no change to `sys.modules`."""
        importable = (can_be_imported(module.__name__) for module in self._unimportable)
        return [*importable, *(spec_of(name) is m.spec for name, m in self.users.items())]

    def is_current(self) -> bool:
        return self._all == sys.modules and self._states == self._present_states()

    def off_the_path(self) -> dict[str, Loaded]:
        """The installed packages that `sys.path` no longer leads to."""
        return {n: self.loaded[n] for n, folder in self._folders.items() if folder not in sys.path}

    def builders_on(self, framework: str) -> tuple[str, ...]:
        """Those of the installed packages that use it, and so may register things in it."""
        if framework not in self._builders:
            found = {n: m for n, m in self.loaded.items() if m.is_installed and m.spec.has_location}
            packages = {package_of(n) for n, m in found.items() if framework in m.frameworks}
            packages.discard("vmapcheck")
            self._builders[framework] = tuple(n for n in found if package_of(n) in packages)
        return self._builders[framework]

    @contextmanager
    def sent_whole(self) -> Iterator[None]:
        """Has cloudpickle treat the user's that cannot be imported as it treats `__main__`."""
        import cloudpickle

        with _registry_lock:
            registered = cloudpickle.list_registry_pickle_by_value()
            others = [m for m in self._unimportable if m.__name__ not in registered]
            for module in others:
                cloudpickle.register_pickle_by_value(module)
            try:
                yield
            finally:
                for module in others:
                    cloudpickle.unregister_pickle_by_value(module)


_latest: Modules | None = None


def present() -> Modules:
    global _latest  # noqa: PLW0603
    if not (_latest and _latest.is_current()):
        _latest = Modules(_latest)
    return _latest


def _mentions(file: str, words: set[bytes]) -> bool:
    with suppress(OSError):
        return bool(words.intersection(re.findall(rb"\w+", Path(file).read_bytes())))
    return False


def users_registering(
    registrations: Iterable[str], captures: Captures, users: Mapping[str, Loaded]
) -> set[str]:
    """The user's modules that may register something that the function needs, though it names none.

    Such a module may do anything when it is imported, so it is among them only if it speaks of
    such a thing, or the function would import it anyway.
    """
    words = {word.encode() for word in registrations}
    return {
        name
        for name, (spec, _, _) in users.items()
        if (name in captures.imports or (words and spec.origin and _mentions(spec.origin, words)))
    }


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


@lru_cache(maxsize=256)
def _codes_of(source: bytes, file: str) -> frozenset[CodeType]:
    return frozenset(_codes_in(compile(source, file, "exec", dont_inherit=True)))


def require_sources_unchanged(captures: Captures, users: Mapping[str, Loaded]) -> None:
    """A worker imports a file as it is now. An import hook's code cannot be held against that."""
    codes: dict[str, set[CodeType]] = {}
    sources = {m.spec.origin for m in users.values() if type(m.spec.loader) is SourceFileLoader}
    for function in captures.objects:
        if type(function) is FunctionType and function.__code__.co_filename in sources:
            codes.setdefault(function.__code__.co_filename, set()).add(function.__code__)
    for file, used in codes.items():
        if not used <= _codes_of(Path(file).read_bytes(), file):
            raise ImportError(f"{file} has changed since it was imported")
