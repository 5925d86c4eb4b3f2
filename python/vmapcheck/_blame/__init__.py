"""For a failing case: which op is at fault, where it is called, and whose rule it has.

The answer is a failure's attachments, which are texts by name. `_result.py` reads them.
"""

from __future__ import annotations

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from .. import _script
from .._frameworks.calls import OpCall, Place, recorder_of
from .._functions.example import describe_error
from .._functions.modes import Mode
from .._functions.sample import Sample
from . import known
from .owners import USER, Owners
from .relatives import relatives
from .search import Fault, Search
from .shrink import case_of, shrink
from .trail import Trail
from .trial import Trial

Texts = dict[str, str]

_NEVER_REPEATED = ("plain_call", "hang", "memory")
_RAISING = ("raises", "no_rule", "unbatchable")
_OVERRIDDEN = "it would lack the rule that you have registered on an op of the framework's"


def _traceback(error: BaseException) -> str:
    """From the function on, and without the checker's own frames."""
    report = traceback.TracebackException.from_exception(error)
    start = next((i for i, x in enumerate(report.stack) if x.name == "result_tree"), 0)
    report.stack[:] = [x for x in report.stack[start:] if Place(x.filename).package != "vmapcheck"]
    return "".join(report.format(chain=False))


def _script_of(cases: Sequence[_script.Case]) -> Texts:
    """The first that works, or else why the last does not."""
    for case in cases:
        try:
            return {"script": _script.write(case)}
        except _script.NoScriptError as error:
            reason = str(error)
    return {"no_script": reason}


@dataclass
class Blame:
    sample: Sample
    case: _script.Case

    @cached_property
    def _owners(self) -> Owners:
        return Owners(self.case.function)

    @cached_property
    def _trial(self) -> Trial:
        return Trial.of(self.case)

    @property
    def _has_own_comparison(self) -> bool:
        """What the user allows of a function's values cannot be said of those of its ops."""
        return bool(self.sample.compare or self.sample.rtol or self.sample.atol)

    @property
    def _is_of_types_under_autocast(self) -> bool:
        case = self.case
        is_of_types = case.evidence.verdict in ("raises", "dtype")
        return (
            is_of_types and case.levels[0].mode == Mode.AUTOCAST and not case.function.batching.vmap
        )

    def search(self, on_step: Callable[[OpCall], None] = lambda _: None) -> Search:
        evidence = self.case.evidence
        verdicts = {"raises", "shape", "dtype", *["accepts"] * evidence.loop_fails}
        if evidence.verdict == "values" or not self._has_own_comparison:
            verdicts.add("values")
        shows_inputs = evidence.input >= 0 and self.case.function.framework.mutable
        return Search(self._owners.holds_own, verdicts, shows_inputs, on_step)

    def _own_fault(self, search: Search) -> Fault | None:
        if (fault := search.own_fault(self._trial)) or self.case.evidence.as_given:
            return fault
        for relative, ordinary in relatives(self._trial, self.sample):
            if (fault := search.own_fault(relative)) and not (
                ordinary and search.own_fault(ordinary)
            ):
                return fault
        return None

    def _error(self) -> tuple[Exception | None, OpCall | None]:
        """That of vmap or else of the loop, and the op that raised it."""
        trial, raising = self._trial, []

        def watch(call: OpCall, proceed: Callable[[], Any]) -> Any:
            try:
                return proceed()
            except Exception as error:
                raising.append((error, call))
                raise

        recorder = recorder_of(trial.function.framework)
        watched = replace(trial, around_vmap=partial(recorder.recording, watch))
        error = watched.vmap() if self.case.evidence.verdict in _RAISING else trial.loop
        if not isinstance(error, Exception):
            return None, None
        return error, next((call for raised, call in raising if raised is error), None)

    def _named(self, fault: Fault) -> Texts:
        texts, shown, cases = self._owners.naming(fault.call), self.case, [self.case]
        if fault.step and fault.difference:
            trial, (evidence, words) = shrink(fault.step.trial, fault.difference)
            if not evidence.message or evidence.message != self.case.evidence.message:
                texts["alone"] = words
            is_too_strict = self._has_own_comparison and evidence.verdict == "values"
            shown = case_of(trial, evidence, self.case)
            cases.insert(is_too_strict, shown)
        is_overridden = any(rule.is_override for rule in fault.call.rules)
        texts |= {"no_script": _OVERRIDDEN} if is_overridden else _script_of(cases)
        return texts | known.like([fault.call], shown)

    def _unnamed(self) -> Texts:
        """If no op can be shown to be at fault, any rule of the user's that ran may be."""
        if self._owners.sole_call and self.case.function.batching.vmap is None:
            return self._named(Fault(self._owners.sole_call))
        texts = {"owner": USER if self._owners.has_own_rule else "", **_script_of([self.case])}
        is_plain = self.case.evidence.verdict == "plain_call"
        return texts | known.like(self._owners.calls if is_plain else (), self.case)

    def _of_crash(self) -> Texts:
        """The case runs once more, and leaves each op's name for the worker that comes next."""
        case, owners = self.case, self._owners
        if not self.sample.trail or owners.sole_call:
            return self._unnamed()
        trail = Trail(self.sample.trail, ascii((case.function.name, case.levels)))
        if case.evidence.may_call:
            search = self.search(lambda call: trail.leave(owners.naming(call)))
            search.first_fault(search.record(self._trial))
            trail.leave({})
        last = trail.last()
        # What corrupts memory may return, and leave it to a later op to crash.
        return self._unnamed() | ({} if owners.has_own_rule and last.get("owner") != USER else last)

    def _of_difference(self) -> Texts:
        has_error = self.case.evidence.verdict in (*_RAISING, "accepts")
        error, raising = self._error() if has_error else (None, None)
        owners, search = self._owners, self.search()
        recording = search.record(self._trial)
        owners.has_own_rule |= any(owners.holds_own(step.call) for step in recording.steps)
        own = self._own_fault(search) if owners.has_own_rule else None
        first = None if own and self._trial.is_compiled else search.first_fault(recording)
        # Autocast can upset a later op only by a dtype, which an op's own trial would have shown.
        if self._is_of_types_under_autocast and not own:
            search.has_passed_over_own &= not first
            owners.has_own_rule &= search.has_passed_over_own
        if raising and (owners.holds_own(raising) or not owners.has_own_rule):
            first = first or Fault(raising)
        if search.has_passed_over_own and not self.case.evidence.as_given:
            first = first if first and owners.holds_own(first.call) else None
        texts = self._named(fault) if (fault := own or first) else self._unnamed()
        if own and first and not owners.holds_own(first.call):
            texts["other"] = f"{first.call.op} at {owners.where(first.call)}"
        return texts | ({"traceback": _traceback(error)} if error else {})

    def texts(self) -> Texts:
        """Without an "owner" among them, the failure is never a mere warning."""
        case, evidence = self.case, self.case.evidence
        try:
            with case.function.framework.fallback(enabled=not case.no_fallback):
                if evidence.verdict == "crash":
                    return self._of_crash()
                if evidence.verdict in _NEVER_REPEATED or not evidence.may_call:
                    return self._unnamed()
                return self._of_difference()
        except Exception as error:  # noqa: BLE001 - the failure matters more than whose it is
            return {"no_op": describe_error(error), **_script_of([case])}
