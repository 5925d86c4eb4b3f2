"""What it takes to give a fresh interpreter all that a framework knows in this one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from importlib import import_module
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple, NoReturn

from .._objects.captures import Captures


class Binding(NamedTuple):
    """Something that imports set up, and that may have been changed since. It can be pickled."""

    label: str
    read: Callable[[], object]
    write: Callable[[Any], object]


Refuse = Callable[[str], NoReturn]


def imported(module: str, name: str) -> object:
    """For sending something by its dotted name in a module."""
    return attrgetter(name)(import_module(module))


def as_it_is(context: AbstractContextManager[Any]) -> AbstractContextManager[Any]:
    """For sending a context manager itself, where a maker of one is wanted."""
    return context


class Sending:
    name: ClassVar[str]  # of its package
    # Its settings decide how arrays are made, so they must be in force as modules are imported.
    settings_come_first: ClassVar[bool] = False

    def reduce(self, value: object) -> tuple[Any, ...] | None:
        """As `__reduce__`, for one of its objects that pickle cannot otherwise send."""
        return None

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

    def unsent(self, report: str) -> str | None:
        """What a worker's findings show that it lacked."""
        return None
