"""What an audit adds to the report of any run. It reads only the findings, and no framework."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import fill

from .._derived_findings import Record, cause_of
from .._functions.derivations import DERIVATIONS
from .._run.runner import Findings
from .._words import some_of

_WIDTH = 100
_LONGEST_FIRST = sorted((f"{x.title} of " for x in DERIVATIONS), key=len, reverse=True)
# In these the user is given a wrong result and no error.
_SILENT = frozenset(
    {"values", "shape", "dtype", "alias", "overwrite", "overrun", "shared_write"}
    | {"distribution", "dependence", "shared_draw", "own_draws"}
)


def function_of(subject: str) -> str:
    """The one of which the subject is a derivative, or else itself."""
    return subject.removeprefix(next(filter(subject.startswith, _LONGEST_FIRST), ""))


def not_verified(findings: Findings) -> dict[str, str]:
    """The functions for which no values were compared, of those that say why.

    A derivative is left to its function, or to a simpler derivative, if that has the reason.
    """
    reasons = {
        result["op"]: next(iter(problems.values()))
        for result in findings.summary["results"]
        if not result["compared"] and (problems := findings.notes.get((result["op"], "problem")))
    }
    return {
        subject: reason
        for subject, reason in reasons.items()
        if reason and (subject == function_of(subject) or function_of(subject) not in reasons)
    }


def _is_own_exception(record: Record) -> bool:
    return "exception" in record.get("attachments", {})


def not_audited(findings: Findings) -> dict[str, str]:
    """The subjects on a sample of which vmapcheck itself raised, with the exception."""
    records = filter(_is_own_exception, findings.summary["failures"])
    return {record["op"]: record["attachments"]["exception"] for record in records}


@dataclass
class Fault:
    """The failures in which one op goes wrong in one way."""

    op: str
    kind: str
    headline: str
    silent: bool
    as_given: bool = False  # for any of them
    subjects: list[str] = field(default_factory=list)
    axes: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    known: list[str] = field(default_factory=list)

    def add(self, record: Record) -> None:
        known = record.get("attachments", {}).get("known", "").split(" or ")
        self.as_given |= bool(record["as_given"])
        for own, more in (
            (self.subjects, [record["op"]]),
            (self.axes, record["axes"]),
            (self.ids, [record["id"]]),
            (self.known, known),
        ):
            own += [word for word in more if word and word not in own]

    def lines(self) -> Iterator[str]:
        yield f"  {self.headline}"
        rows = {
            "in": some_of(self.subjects, 4),
            "only on": some_of(self.axes, 4) * (not self.as_given),
            "case": "".join(self.ids[:1]),
            "like": " or ".join(self.known),
        }
        yield from (f"    {label:<8} {text}" for label, text in rows.items() if text)


def faults(findings: Findings) -> list[Fault]:
    """Silent ones first, and those on a sample as it is given before those on a variation."""
    found: dict[object, Fault] = {}
    for record in findings.summary["failures"]:
        attachments, kind = record.get("attachments", {}), record["kind"]
        if "excuse" not in attachments and not _is_own_exception(record):
            op = attachments.get("op") or function_of(record["op"])
            key = op, cause_of(record), record["axes"] == ["empty_batch"]
            found.setdefault(key, Fault(op, kind, record["headline"], kind in _SILENT)).add(record)
    return sorted(found.values(), key=lambda x: (not x.silent, not x.as_given, x.op))


def faults_as_text(found: Sequence[Fault]) -> str:
    by_op = defaultdict[str, list[str]](list)
    for fault in found:
        by_op[fault.op] += fault.lines()
    lines = "".join(f"{line}\n" for op, own in by_op.items() for line in (op, *own))
    return lines and f"\nBy the op at fault, silent wrong results first:\n\n{lines}"


def primitives_as_text(primitives: Mapping[str, Sequence[str]]) -> str:
    """The few that a part of an audit reaches say more than the many that it does not."""
    if not primitives:
        return ""
    reached, unreached = primitives["reached"], primitives["unreached"]
    total = len(reached) + len(unreached)
    text = f"The samples reached {len(reached)} of the {total} primitives with a rule"
    if len(reached) < len(unreached):
        text += f": {', '.join(reached) or 'none'}."
    else:
        text += f", and not these: {', '.join(unreached)}." if unreached else "."
    return f"\n{fill(text, _WIDTH, break_on_hyphens=False)}\n"
