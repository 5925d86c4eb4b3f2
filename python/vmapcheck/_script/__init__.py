"""Standalone scripts that reproduce a failure."""

from __future__ import annotations

from .._functions.example import describe_error
from .case import Case, Evidence
from .endings import ENDINGS, let_it_fail
from .stage import Stage

__all__ = ["Case", "Evidence", "write"]


def write(case: Case) -> str:
    """A script that exits with an error for as long as the fault is there."""
    try:
        stage = Stage(case)
        ending = list(ENDINGS.get(case.evidence.verdict, let_it_fail)(stage))
        return stage.text(ending)
    except Exception as error:  # noqa: BLE001 - the failure matters more than its script
        return f"raise SystemExit({f'no script could be written: {describe_error(error)}'!r})\n"
