"""Hearing calls, and keeping them within a budget of memory."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from traceback import walk_stack
from typing import Any

from .._examples import Call
from .._frameworks.calls import Place
from .._frameworks.taps import Op, Returned, taps_of
from .._functions.example import describe_error
from .kept import Kept
from .log import Log, bytes_of
from .outline import features_of, outline_of
from .verdicts import Caller

# Of the values of tensors.
_MOST_BYTES = 256 << 20
_MOST_BYTES_FOR_OP = 32 << 20
_MOST_BYTES_FOR_CALL = 8 << 20


def names_of(op: str) -> tuple[str, str, str]:
    """In full, without its overload, and without its namespace or module too."""
    packet = op.partition(".")[0] if "::" in op else op
    return op, packet, packet.replace("::", ".").rpartition(".")[2]


def _calling_line() -> str:
    places = (Place(frame.f_code.co_filename, line) for frame, line in walk_stack(None))
    return next((str(place) for place in places if not place.package), "")


class Listener:
    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = patterns
        self.logs: dict[Op, Log] = {}
        self.problems: list[str] = []
        self.test = ""  # that is running
        self._held_bytes = 0
        self._lock = threading.Lock()

    def wants(self, name: str) -> bool:
        return any(fnmatchcase(x, pattern) for x in names_of(name) for pattern in self.patterns)

    def miss(self, framework: str, error: Exception) -> None:
        self.problems.append(f"no call in {framework} was recorded: {describe_error(error)}")

    def _room(self, log: Log) -> int:
        return min(_MOST_BYTES - self._held_bytes, _MOST_BYTES_FOR_OP - log.held_bytes)

    def hear(
        self, op: Op, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Returned | None:
        log = self.logs.get(op) or self.logs.setdefault(op, Log())
        log.count += 1
        taps = taps_of(op.framework)
        try:
            # A test of gradients repeats one small call thousands of times.
            glance = None if kwargs else taps.glance(args)
            if (glance, id(function)) in log.settled:
                return None
            key = outline_of(taps, args, kwargs), id(function)
            if key in log.settled:
                if glance:
                    log.settle((glance, id(function)))
                return None
            features = features_of(key[0], function)
            with self._lock:
                if not log.has_use_for(key, features):
                    log.settle(key)
                    return None
                room = min(self._room(log), _MOST_BYTES_FOR_CALL)
            caller = Caller(self.test, "" if self.test else _calling_line())
            call = Kept.of(taps, function, Call(*args, **kwargs), features, caller, room)
        except Exception as error:  # noqa: BLE001 - an argument's own code may raise anything
            is_limit = isinstance(error, TypeError)
            reason = str(error) if is_limit else describe_error(error)
            return partial(log.lose, reason, is_error=not is_limit)
        return partial(self._keep, log, key, call)

    def _keep(self, log: Log, key: object, call: Kept) -> None:
        with self._lock:
            before = log.held_bytes
            growth = bytes_of([*log.kept.values(), call]) - before
            # Copies have been cut to fit, but what a call refers to cannot be.
            if log.kept and growth > max(self._room(log), 0) + call.held_bytes:
                log.lose("there was no room for the arrays that it refers to")
            else:
                log.keep(key, call)
            self._held_bytes += log.held_bytes - before
            if all(tensor.values or not tensor.size for tensor in call.copies):
                log.settle(key)
