"""Standalone scripts that reproduce a failure."""

from __future__ import annotations

from contextlib import suppress

from .._functions.derivatives import Derived
from .._functions.example import describe_error
from .case import Case, Evidence
from .derived import DerivedStage
from .endings import ENDINGS, let_it_fail
from .rehearsal import rehearse
from .source import NoScriptError, TooLargeError
from .stage import Stage

__all__ = ["Case", "Evidence", "NoScriptError", "write"]

# The scripts for these name no value, so any that show the failure will do.
_FOR_ANY_VALUES = ("raises", "no_rule", "unbatchable", "accepts", "shape", "dtype", "alias")


def write(case: Case) -> str:
    """A script that exits with an error for as long as the fault is there."""
    try:
        return _written(case)
    except TooLargeError:
        if case.evidence.may_call and case.evidence.verdict in _FOR_ANY_VALUES:
            with suppress(NoScriptError):
                return _written(case, makes_up_values=True)
        raise


def _written(case: Case, *, makes_up_values: bool = False) -> str:
    try:
        kind = DerivedStage if isinstance(case.function, Derived) else Stage
        stage = kind(case, makes_up_values=makes_up_values)
        ending = list(ENDINGS.get(case.evidence.verdict, let_it_fail)(stage))
    except NoScriptError:
        raise
    except Exception as error:
        raise NoScriptError(f"none could be written: {describe_error(error)}") from error
    rehearse(stage, ending)
    return stage.text(ending)
