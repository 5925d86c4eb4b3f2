"""Learning that a module has been imported, without importing it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Finder:
    """It finds what the finders after it find, and has the loader say when it is done."""

    def __init__(self, names: Collection[str], arrived: Callable[[str], object]) -> None:
        self._names, self._arrived = names, arrived

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            self._follow(spec.loader, name)
        return spec

    def _follow(self, loader: Any, name: str) -> None:
        execute = loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            # A loader may serve many modules.
            if module.__name__ == name and self in sys.meta_path:
                loader.exec_module = execute
                self._arrived(name)

        loader.exec_module = exec_module


@contextmanager
def on_arrival(names: Collection[str], arrived: Callable[[str], object]) -> Iterator[None]:
    """Calls `arrived` with each of the names: now if it has been imported, or else once it is."""
    for name in names:
        if sys.modules.get(name):
            arrived(name)
    finder = _Finder(names, arrived)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        with suppress(ValueError):  # a test has put back an earlier list
            sys.meta_path.remove(finder)
