"""Running a script here, to see that it reproduces its failure: a new process takes seconds."""

from __future__ import annotations

import io
import linecache
import re
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from contextvars import Context
from itertools import count

from .._functions.example import describe_error
from .case import Evidence
from .program import Program
from .source import NoScriptError
from .stage import Stage

# Of these scripts, only what comes before the calls is safe and quick to run.
_NOT_REPEATED = ("crash", "hang", "memory", "plain_call", "leak")
_SERIAL = count()
FILE = "<rehearsal>"  # of what a script defines, which may outlive it


def _apart(text: str, program: Program) -> str:
    """Its ops get other names, so that they neither replace the live ones nor lean on them."""
    suffix = f"_rehearsal{next(_SERIAL)}"
    for name in map(re.escape, sorted(program.namespaces)):
        pattern = rf"""(['"]{name}(?=::)|Library\(['"]{name}(?=['"])|\btorch\.ops\.{name}\b)"""
        text = re.sub(pattern, rf"\1{suffix}", text)
    for space, _, name in (op.partition("::") for op in program.imported_ops):
        text = re.sub(rf"\b{space}{suffix}(?=\.{name}\b)", space, text)
    return text


def _is_the_failure(error: Exception, evidence: Evidence) -> bool:
    """It is vmap's error again, or one of the script's own assertions or of a comparison's."""
    if evidence.message.startswith(f"{type(error).__name__}:".encode()):
        return True
    is_own_line = traceback.extract_tb(error.__traceback__)[-1].name == "<module>"
    is_compared = evidence.verdict in ("values", "overwrite")
    return isinstance(error, AssertionError) and (is_own_line or is_compared)


def rehearse(stage: Stage, ending: Sequence[str]) -> None:
    """Raises `NoScriptError` unless the script gets to its calls, and then fails as it should."""
    case, error = stage.case, None
    is_repeated = case.evidence.may_call and case.evidence.verdict not in _NOT_REPEATED
    marked = ["rehearsal.append(True)", *(ending if is_repeated else ())]
    # The settings are in force already, perhaps by a context that a statement would outlast.
    text = _apart(stage.text(marked, with_settings=False), stage.program)
    reached: list[bool] = []
    linecache.cache[FILE] = len(text), None, text.splitlines(keepends=True), FILE  # for Triton
    try:
        with stage.program.framework.fallback(enabled=True), redirect_stdout(io.StringIO()):
            # A new process would not have what the caller has set in a library's ContextVar.
            Context().run(
                exec,
                compile(text, FILE, "exec", dont_inherit=True),
                {"__name__": "__main__", "rehearsal": reached},
            )
    except Exception as raised:  # noqa: BLE001 - that is what it is for
        error = raised
    if error and not (reached and _is_the_failure(error, case.evidence)):
        raise NoScriptError(f"the one that was written does not run: {describe_error(error)}")
    if is_repeated and not error:
        raise NoScriptError("the one that was written does not show the failure")
