"""Checking one op on the calls that were kept of it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._blame.undefined import UNDEFINED
from .._check import as_iterable, check, make_sample
from .._frameworks.taps import Op
from .._functions.example import describe_error
from .._functions.function import Function
from .._functions.hidden import hidden_in
from .._result import Failure, Result
from .._run.calling import DECLINED
from .._words import counted
from .kept import Kept
from .verdicts import CheckedCall

# The dimensions of the plan that make other calls from the example.
_VARIATIONS = ("ranks", "extents", "large", "dtypes", "attributes")


def _out_of_reach(function: Function) -> list[str]:
    """vmap would not batch them for the op's callers either."""
    trees = function.arguments
    return [hidden.path for tree in trees for hidden in hidden_in(function.framework, tree)]


def _checked(
    op: Op, kept: Kept, options: Mapping[str, Any], *, is_first: bool, is_tame: bool = False
) -> CheckedCall | str:
    """Or why the call can give no verdict."""
    fn = kept.taps.current(op, kept.function)
    try:
        call = kept.call_of(fn, is_tame=is_tame)
        function = Function(fn, call.args, call.kwargs)
        hidden = _out_of_reach(function)
        make_sample(function, hidden)
    except Exception as error:  # noqa: BLE001 - an argument's own class may raise anything
        return str(error)
    varies = is_first and not kept.taps.trusts_its_caller(kept.function)
    unvaried = () if varies or options.get("replay") else _VARIATIONS
    own: dict[str, Any] = {
        "unbatched": [*as_iterable(options.get("unbatched")), *hidden],
        "skip": [*as_iterable(options.get("skip")), *unvaried],
    }
    if not is_first and options.get("profile", "default") == "default":
        own["profile"] = "quick"  # it has every choice of in-dims, at a third of the cost
    result = check(fn, *call.args, kwargs=call.kwargs, name=op.name, **{**options, **own})
    checked = CheckedCall(str(kept), kept.caller, kept.has_own_values, result)
    has_run = bool(result.compared or checked.failures)
    is_doubted = result.failures and not kept.has_own_values
    if is_doubted and not (has_run and _gives_numbers(function)):
        if not is_tame:
            return _checked(op, kept, options, is_first=is_first, is_tame=True)
        return "it rejects the values that were made up, or gives NaN for them"
    # If only a derivative is unverified, the op itself has a verdict.
    doubts = [it for it in result.failures if it.function == op.name or not result.compared]
    return _reason(doubts[0]) if doubts and not checked.failures else checked


def _gives_numbers(function: Function) -> bool:
    with function.left_as_found():
        outputs = map(function.framework.to_host, function(*function.fresh_inputs()))
        return not any(np.isnan(output.values).any() for output in outputs)


def _reason(failure: Failure) -> str:
    return failure.details.partition("\n")[0] or failure.headline


def _unjudged(result: Result) -> Iterator[str]:
    yield from (
        f"{it.function} was not verified: {_reason(it)}" for it in result.failures if not it.id
    )
    yield from (note for note in result.notes if note.startswith((UNDEFINED, DECLINED)))


@dataclass
class Outcome:
    checked: list[CheckedCall] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_cut: bool = False  # by a limit
    error: str = ""  # such as a mistake in the op's options


def check_calls(
    op: Op, ordered: Sequence[Kept], *, calls: int = 24, seconds: float = 60, **options: Any
) -> Outcome:
    """Only the first call is varied, since the others are real variations."""
    outcome, excuses = Outcome(), []
    options = {"may_decline": True, **options}
    deadline = time.monotonic() + seconds
    for place, kept in enumerate(ordered):
        is_late = place > 0 and time.monotonic() > deadline
        if is_late or len(outcome.checked) >= calls:
            limit = f"{seconds:g} s" if is_late else counted(calls, "call")
            left = counted(len(ordered) - place, "less varied call")
            outcome.notes.append(f"the limit of {limit} for an op left {left} unchecked")
            outcome.is_cut = True
            break
        about = f"the call {kept} from {kept.caller}"
        try:
            with kept.as_it_was_set():
                found = _checked(op, kept, options, is_first=not outcome.checked)
        except Exception as error:  # noqa: BLE001 - it must not cost the other verdicts
            outcome.error = f"{op.name} could not be checked on {about}: {describe_error(error)}"
            continue
        if isinstance(found, str):
            excuses.append(f"{about} gave no verdict: {found}")
        elif not found.result.cases:
            return Outcome(notes=["the file of known failures skips it"])
        else:
            outcome.checked.append(found)
            outcome.notes += _unjudged(found.result)
    others = [f"nor did {counted(len(excuses) - 1, 'other call')}"] * (len(excuses) > 1)
    outcome.notes = [*dict.fromkeys(outcome.notes), *excuses[:1], *others]
    return outcome
