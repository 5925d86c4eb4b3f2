"""Checking one op on the calls that were kept of it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .._check import as_iterable, check
from .._examples import Call
from .._frameworks.taps import Op
from .._functions.example import describe_error
from .._functions.function import Function
from .._functions.hidden import hidden_in
from .._result import Result
from .._words import counted
from .kept import Kept
from .verdicts import CheckedCall

# The dimensions of the plan that make other calls from the example.
_VARIATIONS = ("ranks", "extents", "large", "dtypes", "attributes")


def _out_of_reach(function: Function) -> list[str]:
    """vmap would not batch them for the op's callers either."""
    trees = function.arguments
    return [hidden.path for tree in trees for hidden in hidden_in(function.framework, tree)]


def _result(
    fn: Callable[..., Any], call: Call, options: Mapping[str, Any], skip: Iterable[str]
) -> Result:
    pinned = [*as_iterable(options.get("unbatched")), *_out_of_reach(Function(fn, call.args))]
    own = {"unbatched": pinned, "skip": [*as_iterable(options.get("skip")), *skip]}
    return check(fn, *call.args, kwargs=call.kwargs, **{**options, **own})


def _checked(op: Op, kept: Kept, options: Mapping[str, Any], *, varies: bool) -> CheckedCall | str:
    """Or why it gave no verdict."""
    taps = kept.taps
    try:
        with kept.as_it_was_set():
            fn = taps.current(op, kept.function)
            call = kept.call_of(fn)
            varies = varies and not taps.trusts_its_caller(kept.function)
            skip = () if varies or options.get("replay") else _VARIATIONS
            result = _result(fn, call, {"name": op.name, **options}, skip)
    except Exception as error:  # noqa: BLE001 - one odd call must not cost the other verdicts
        return describe_error(error)
    checked = CheckedCall(str(kept), kept.caller, kept.has_own_values, result)
    if result.compared or checked.failures or not result.failures:
        return checked
    return result.failures[0].details.partition("\n")[0] or result.failures[0].headline


class Outcome(NamedTuple):
    checked: list[CheckedCall]
    notes: list[str]
    is_late: bool = False  # a faster machine would have checked more


def check_calls(
    op: Op, ordered: Sequence[Kept], *, calls: int = 24, seconds: float = 60, **options: Any
) -> Outcome:
    """Only the first call is varied, since the others are real variations."""
    checked: list[CheckedCall] = []
    notes: list[str] = []
    options = {"time_limit": 2 * seconds, **options}
    deadline = time.monotonic() + seconds
    for place, kept in enumerate(ordered):
        is_late = place > 0 and time.monotonic() > deadline
        if is_late or len(checked) >= calls:
            limit = f"{seconds:g} s" if is_late else counted(calls, "call")
            left = counted(len(ordered) - place, "less varied call")
            notes.append(f"the limit of {limit} for an op left {left} unchecked")
            return Outcome(checked, notes, is_late)
        outcome = _checked(op, kept, options, varies=not checked)
        if isinstance(outcome, CheckedCall) and not outcome.result.cases:
            return Outcome([], ["the file of known failures skips it"])
        if isinstance(outcome, CheckedCall):
            checked.append(outcome)
        elif not notes:
            notes.append(f"the call {kept} from {kept.caller} gave no verdict: {outcome}")
    return Outcome(checked, notes)
