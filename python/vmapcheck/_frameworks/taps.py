"""Overhearing the calls of custom ops, in code that must not notice, such as a suite of tests.

`calls.py` stands between a function and each of its ops, and may change what they give. A tap only
looks: it runs no op, raises nothing, keeps no tensor alive, and costs microseconds.
"""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from .._arrays.host import Host
from . import MODULES, load
from .arrival import on_arrival
from .base import Tensor
from .calls import Place


class Op(NamedTuple):
    framework: str
    name: str
    place: Place | None = None  # where names are not unique, it tells those of one name apart
    is_built_in: bool = False


class Definition(NamedTuple):
    places: Sequence[Place]  # of its rule first, and then of whatever else defines it
    has_rule: bool


class Sketch(NamedTuple):
    """All of a tensor but its values. Under vmap, it is of one lane."""

    shape: tuple[int, ...]
    dtype: str
    flavour: Hashable = None  # what else the framework needs in order to make one like it
    device: str = ""


Returned = Callable[[], object]
Wanted = Callable[[str], bool]  # given the name of one of the framework's own ops


class Taps(ABC):
    def __init__(self, name: str) -> None:
        self.framework = load(name)

    @abstractmethod
    def installed(self, wanted: Wanted) -> AbstractContextManager[object]:
        """Has `tell` called for each call of a custom op, and of the built-in ones wanted."""

    def forget_traces(self) -> None:  # noqa: B027
        """What has been traced already would run without calling its ops."""

    def read_settings(self) -> dict[str, Any]:
        """Those of the framework's that decide what a call gives, and that tests often change."""
        return {}

    @abstractmethod
    def sketch(self, value: object) -> Sketch | None:
        """None if it is no tensor. For one that cannot be checked, `TypeError` says why."""

    def glance(self, args: Sequence[Any]) -> Hashable:
        """A quick key to plain arguments, or None. Equal keys mean equal sketches and numbers."""
        return None

    @abstractmethod
    def values(self, tensor: Tensor) -> Host | None:
        """Those of its sketch, in memory that may be its own, unless they are not known."""

    @abstractmethod
    def made(self, sketch: Sketch, values: Host) -> Tensor: ...

    @abstractmethod
    def defined(self, objects: Iterable[object]) -> Iterator[tuple[Op, Any]]:
        """Each custom op, with a function that calls it. It is given all objects that there are."""

    @abstractmethod
    def definition(self, op: Op, function: Any) -> Definition | None:
        """None if the op has been taken back. The function is None if no call was kept."""

    def current(self, op: Op, function: Any) -> Callable[..., Any]:
        """What calls the op now, as a user would call it."""
        return function  # type: ignore[no-any-return]

    def is_replaced(self, function: Any) -> bool:
        """Whether the op has been defined again since this called it."""
        return False

    def trusts_its_caller(self, function: Any) -> bool:
        """Whether it would take calls that it was never meant for, since it checks none."""
        return False


class Listener(Protocol):
    def wants(self, name: str) -> bool: ...

    def hear(
        self, op: Op, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Returned | None:
        """It comes before the call. What it gives is called if that returns."""

    def miss(self, framework: str, error: Exception) -> None:
        """No call of this framework's can be heard."""


@cache
def taps_of(framework: str) -> Taps:
    taps: Taps = import_module(f"{__package__}.{framework}.taps").FrameworkTaps(framework)
    return taps


_listeners: list[Listener] = []
_tapped: dict[str, ExitStack] = {}  # by framework
_pauses = 0
_lock = threading.RLock()


class Heard(list[Returned]):
    """What the listeners have left to do about a call, if that returns."""

    def finish(self) -> None:
        for done in self:
            done()


def tell(op: Op, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Heard:
    """The tap makes the call itself, since one more frame would show in the user's warnings."""
    return Heard([done for each in _listeners if (done := each.hear(op, function, args, kwargs))])


def _tap(framework: str) -> None:
    """Anew, since what is wanted may have changed."""
    with _lock:
        taps = _tapped.setdefault(framework, ExitStack())
        taps.close()
        if _listeners and not _pauses:
            taps.enter_context(taps_of(framework).installed(_is_wanted))


def _is_wanted(name: str) -> bool:
    return any(listener.wants(name) for listener in _listeners)


def tapped() -> list[str]:
    """The frameworks that have been, at any time."""
    return list(_tapped)


def refresh() -> None:
    """Takes account of the rules that have been registered for built-in ops since."""
    for framework in tapped():
        _tap(framework)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Each framework is tapped once something else has imported it."""

    def arrived(module: str) -> None:
        framework = module.partition(".")[0]
        try:
            taps_of(framework).forget_traces()
            _tap(framework)
        except Exception as error:  # noqa: BLE001 - it would fail an import of the user's
            _tapped.pop(framework, None)
            listener.miss(framework, error)

    _listeners.append(listener)
    try:
        with on_arrival(MODULES, arrived):
            yield
    finally:
        _listeners.remove(listener)
        refresh()


@contextmanager
def paused() -> Iterator[None]:
    """For a check, whose calls are not the user's, and which sends the ops to its workers."""

    def count(step: int) -> None:
        global _pauses  # noqa: PLW0603
        with _lock:
            _pauses += step
            if _listeners and _pauses == max(step, 0):
                refresh()

    count(1)
    try:
        yield
    finally:
        count(-1)
