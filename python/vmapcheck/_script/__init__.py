"""Standalone scripts that reproduce a failure."""

from __future__ import annotations

from .._functions.derivatives import Derived
from .._functions.example import describe_error
from .case import Case, Evidence
from .derived import DerivedStage
from .endings import ENDINGS, let_it_fail
from .rehearsal import rehearse
from .source import NoScriptError
from .stage import Stage

__all__ = ["Case", "Evidence", "NoScriptError", "write"]


def write(case: Case) -> str:
    """A script that exits with an error for as long as the fault is there."""
    try:
        stage = (DerivedStage if isinstance(case.function, Derived) else Stage)(case)
        ending = list(ENDINGS.get(case.evidence.verdict, let_it_fail)(stage))
    except NoScriptError:
        raise
    except Exception as error:
        raise NoScriptError(f"none could be written: {describe_error(error)}") from error
    rehearse(stage, ending)
    return stage.text(ending)
