"""What it takes to give a fresh interpreter all that a framework knows in this one."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, NoReturn

from .._objects.captures import Captures
from .._objects.origin import namespace_of


class Binding(NamedTuple):
    """Something that imports set up, and that may have been changed since. It can be pickled."""

    label: str
    read: Callable[[], object]
    write: Callable[[Any], object]
    is_patch: bool = False  # it is listed only while it replaces something of the platform's


Refuse = Callable[[str], NoReturn]


def spec_of(module: str) -> Any:
    """Each import or reload makes a new one."""
    found: Any = sys.modules.get(module)
    return namespace_of(found).get("__spec__") if issubclass(type(found), ModuleType) else None


def can_be_imported(module: str) -> bool:
    """Not if it or its package is still being imported, which may be what started this check."""
    spec = spec_of(module)
    package = module.rpartition(".")[0]
    is_complete = module != "__main__" and spec and not getattr(spec, "_initializing", False)
    return bool(is_complete) and (package not in sys.modules or can_be_imported(package))


def home_of(wanted: object) -> tuple[str, str] | None:
    """A module and a name that it can be imported by. Its definer is the first to be complete."""
    for module_name, module in sys.modules.copy().items():
        if can_be_imported(module_name):
            for name, value in namespace_of(module).copy().items():
                if value is wanted:
                    return module_name, name
    return None


def imported(module: str, name: str) -> object:
    """For sending something by its dotted name in a module."""
    return attrgetter(name)(import_module(module))


def by_name(value: object) -> tuple[Any, ...] | None:
    """As `__reduce__`, for a function that its module has under its own name."""
    module, name = (str(getattr(value, key, "")) for key in ("__module__", "__qualname__"))
    with suppress(AttributeError):
        # An extension makes its own submodules, which have no spec.
        is_loaded = can_be_imported(module if spec_of(module) else module.rpartition(".")[0])
        if is_loaded and attrgetter(name)(sys.modules.get(module)) is value:
            return imported, (module, name)
    return None


def as_it_is(context: AbstractContextManager[Any]) -> AbstractContextManager[Any]:
    """For sending a context manager itself, where a maker of one is wanted."""
    return context


class Sending:
    name: ClassVar[str]  # of its package
    # Its settings decide how arrays are made, so they must be in force as modules are imported.
    settings_come_first: ClassVar[bool] = False

    # The starts of the names of its modules that change in any check, and only to remember.
    modules_of_caches: ClassVar[tuple[str, ...]] = ()

    def harmless_example(self) -> object:
        """A tensor to compute with in a process that will fork, unless that starts a thread."""
        return None

    def reduce(self, value: object) -> tuple[Any, ...] | None:
        """As `__reduce__`, for one of its objects that pickle cannot otherwise send."""
        return None

    def definitions(self, captures: Captures) -> list[object]:
        """What must be sent since a function may look it up by name."""
        return []

    def contexts(self) -> list[Callable[[], AbstractContextManager[Any]]]:
        """Makers of the context managers that are in force, outermost first."""
        return []

    def bindings(self, captures: Captures) -> Iterable[Binding]:
        """Its registrations for what a function leads to."""
        return ()

    def words_of_registrations(self, captures: Captures) -> Iterable[str]:
        """A module whose source has one of them may register what no binding can carry."""
        return ()

    def guard(self) -> Callable[[Refuse], object] | None:
        """For a worker to call. It refuses any later use of a registration that it lacks."""
        return None

    def forget(self) -> None:
        """Takes back all that a worker has registered in it for a check."""

    def is_kept_by_fork(self, unsent: str) -> bool:
        """Whether a fork of the caller has what a worker lacked, and can compute with it."""
        return False

    def after_fork(self) -> None:
        """Makes do without the threads that a fork has left behind."""

    def unsent(self, report: str) -> str | None:
        """What a worker's findings show that it lacked."""
        return None
