"""`record`, and deciding which of the ops that it heard are to be checked."""

from __future__ import annotations

import gc
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import Any

from .._check import as_iterable, check
from .._examples import Call
from .._frameworks import taps
from .._frameworks.calls import PLATFORM, Place
from .._frameworks.taps import Definition, Op, taps_of
from .._run.runner import Settings, read_expectations
from .._script import rehearsal
from .checking import Outcome, check_calls
from .listener import Listener, names_of
from .log import Log
from .verdicts import CHECKED, FOREIGN, NO_RULE, SKIPPED, UNCALLED, OpVerdict, Verdicts

Options = Mapping[str, Any]

_REPLACED = "it was defined again after a call, and only its last definition was checked"


def require_valid(options: Options) -> None:
    """Later, an error would be taken for a fault of the call's."""
    known = inspect.signature(check).parameters.keys() - {"fn", "kwargs", "examples", "name"}
    for name in "calls", "seconds":
        if not options.get(name, 1) > 0:
            raise ValueError(f"{name} must be positive, not {options[name]!r}")
    for name in sorted(options.keys() - known - {"calls", "seconds"}):
        raise TypeError(f"a recorded call cannot be checked with the option {name!r}")
    Settings(
        **{name: options[name] for name in ("profile", "seed") if name in options},
        left_out=frozenset(as_iterable(options.get("skip"))),
    )


class Recording:
    """The calls that were made to custom ops while it was entered. `record` makes one."""

    def __init__(self, ops: Iterable[str], own_packages: Iterable[str]) -> None:
        self._patterns = list(ops)
        for pattern in self._patterns:
            if not isinstance(pattern, str):
                raise TypeError(f"ops has patterns of names, such as 'mylib::*', not {pattern!r}")
        self._listener = Listener(self._patterns)
        self._listening = ExitStack()
        self.own_packages = set(own_packages)  # installed ones, whose ops count as the user's

    def __enter__(self) -> Recording:  # noqa: PYI034 - `Self` needs Python 3.11
        self._listening.close()
        self._listening.enter_context(taps.listening(self._listener))
        return self

    def __exit__(self, *_: object) -> None:
        self._listening.close()

    def credit(self, test: str) -> None:
        """Gives pytest's id of the test that makes the calls from now on."""
        self._listener.test = test

    def _is_own(self, place: Place) -> bool:
        if place.file == rehearsal.FILE:
            return False
        package = place.package
        is_named = any(fnmatchcase(package, pattern) for pattern in self._patterns)
        return package not in PLATFORM and (package in {"", *self.own_packages} or is_named)

    def _verdict(self, op: Op, log: Log, options: Callable[[str], Options]) -> OpVerdict | None:
        definition_of: Any = cache(partial(taps_of(op.framework).definition, op))
        calls = list(log.most_varied_first())
        live = [call for call in calls if definition_of(call.function)]
        is_named = self._listener.wants(op.name)
        ruled = [call for call in live if is_named or definition_of(call.function).has_rule]
        definition = definition_of((ruled or live or calls)[0].function if calls else None)

        def verdict(standing: str, where: object, **more: Any) -> OpVerdict:
            return OpVerdict(
                op=op.name, where=str(where), standing=standing, calls=log.count, **more
            )

        if definition is None:
            return verdict(SKIPPED, "", notes=("it was defined only for a while, and is gone",))
        place = definition.places[0]
        if not (is_named or any(map(self._is_own, definition.places))):
            is_news = definition.has_rule and place.package not in PLATFORM
            return verdict(FOREIGN, place.package) if is_news else None
        if not (is_named or definition.has_rule):
            return verdict(NO_RULE, place)
        try:
            outcome = check_calls(op, ruled, **options(op.name))
        except (TypeError, ValueError) as error:
            outcome = Outcome(error=f"the options for {op.name} are wrong: {error}")
        if log.is_broken and not calls:
            outcome.error = f"{op.name} was not checked, since {log.problem}"
        is_replaced = any(call.taps.is_replaced(call.function) for call in ruled)
        notes = *outcome.notes, *filter(None, [log.problem, _REPLACED * is_replaced])
        found = {"is_cut": outcome.is_cut, "error": outcome.error}
        if not outcome.checked:
            reason = "its check raised an error" if outcome.error else "none of its calls returned"
            return verdict(SKIPPED, place, notes=notes or (reason,), **found)
        return verdict(CHECKED, place, checked=tuple(outcome.checked), notes=notes, **found)

    def _silent(self) -> Iterator[tuple[Op, Definition]]:
        """The user's ops that exist, and were never heard."""
        gc.collect()
        objects = gc.get_objects()
        for framework in taps.tapped():
            for op, function in taps_of(framework).defined(objects):
                if op not in self._listener.logs:
                    definition = taps_of(framework).definition(op, function)
                    if definition and any(map(self._is_own, definition.places)):
                        yield op, definition

    def _idle_patterns(self, ops: Iterable[OpVerdict]) -> Iterator[str]:
        names = {name for op in ops for name in (*names_of(op.op), Place(op.where).package)}
        return (p for p in self._patterns if not any(fnmatchcase(name, p) for name in names))

    @property
    def calls(self) -> dict[str, list[Call]]:
        """By op, the distinct calls that were kept, the most varied first, with new tensors."""
        found: dict[str, list[Call]] = {}
        for op, log in list(self._listener.logs.items()):
            for kept in log.most_varied_first():
                with taps.paused(), kept.as_it_was_set():
                    found.setdefault(op.name, []).append(kept.call_of(None))
        return found

    def check(
        self,
        *,
        options_for: Callable[[str], Options | None] = lambda op: None,
        **options: Any,
    ) -> Verdicts:
        """Checks each op that has a rule of the user's own, or that `ops` names.

        Args:
            options_for: From an op's name, the options that are for it alone.
            options: Those of `check`, and two more. `calls` is how many of an op's distinct calls
                are checked, and `seconds` the time after which no further one is begun.
        """

        def options_of(op: str) -> Options:
            require_valid(own := {**options, **(options_for(op) or {})})
            return own

        require_valid(options)
        if options.get("expect") is not None:
            options["expect"] = read_expectations(options["expect"])
        with taps.paused():
            logs = list(self._listener.logs.items())
            if case := options.get("replay"):
                logs = [(op, log) for op, log in logs if f"{op.name}/" in case]
            heard = (self._verdict(op, log, options_of) for op, log in logs)
            ops = list(filter(None, heard))
            for op, (places, has_rule) in () if case else self._silent():
                standing = UNCALLED if has_rule else NO_RULE
                ops.append(OpVerdict(op=op.name, where=str(places[0]), standing=standing))
        problems = *self._listener.problems, *(op.error for op in ops if op.error)
        return Verdicts.of_all([Verdicts(tuple(ops), problems, tuple(self._idle_patterns(ops)))])


def record(ops: str | Iterable[str] = ()) -> Recording:
    """A context manager that records the calls to ops with a batching rule of the user's own.

    Args:
        ops: Patterns that add other ops, by their names or their packages: "aten::index_*".
    """
    return Recording(as_iterable(ops), [Place(sys._getframe(1).f_code.co_filename).package])
