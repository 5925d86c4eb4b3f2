"""Which of the engine's failures on derivatives are news.

A wrong rule is wrong in every derivative too, and a derivative that the function lacks is no fault.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ._blame.owners import USER
from ._functions.derivations import DERIVATIONS, NO_DERIVATIVE
from ._functions.function import Function
from ._run.runner import Findings

Record = Mapping[str, Any]  # of a failure


def cause_of(record: Record) -> tuple[str, str]:
    """An error is told by its text, and anything else by its kind."""
    texts = (x["text"] for x in record["remarks"] if x["label"] == "vmap")
    is_error = record["kind"] in ("raises", "no_rule", "unbatchable")
    return record["kind"], "".join(filter(str.isalpha, next(texts, ""))) * is_error


def is_expected(record: Record) -> bool:
    return "entry" in record


def _repeats(record: Record, earlier: Record) -> bool:
    """It does not if it is the graver of the two."""
    own, other = (x.get("attachments", {}) for x in (record, earlier))
    is_graver = bool(record["as_given"] and not earlier["as_given"]) or (
        own.get("owner", USER) == USER != other.get("owner", USER) and not earlier["as_given"]
    )
    is_graver |= is_expected(earlier) and not is_expected(record)
    return not is_graver and cause_of(record) == cause_of(earlier)


def _is_outside_any_case(record: Record) -> bool:
    return record["kind"] == "crash" and not record["id"]


def sifted(
    function: Function, records: list[Record], findings: Findings, *, needs_one: bool
) -> tuple[list[Record], list[str]]:
    """Gives the failures to report, and notes. With `needs_one`, to have no derivative is one."""
    derivations = {x.name(function): x for x in DERIVATIONS}
    titles = {function.name: "", **{name: x.title for name, x in derivations.items()}}
    lacks = {x.title: findings.notes.get((name, "problem"), {}) for name, x in derivations.items()}
    # Outside any case there are only plain calls, and MLX crashes in some of its own derivatives.
    for lost in (x for x in records if x["op"] in derivations and _is_outside_any_case(x)):
        crashed = derivations[lost["op"]]
        is_told = any(lacks.get(base) for base in {*crashed.builds_on} - {crashed.title})
        lacks[crashed.title] = {NO_DERIVATIVE: "it crashes even without vmap" * (not is_told)}
    has_none = needs_one and all(lacks[mode].get(NO_DERIVATIVE) for mode in ("vjp", "jvp"))
    # A second derivative is not the call as given, so a fault of another's op in it is a warning.
    second = {name for name, derivation in derivations.items() if derivation.is_second}
    records = [{**x, "as_given": 0} if x["op"] in second else x for x in records]
    kept, notes, repeating = [], [], dict[str, None]()
    for record in records:
        if (derivation := derivations.get(record["op"])) is None:
            kept.append(record)
            continue
        problems, bases = lacks[derivation.title], {*derivation.builds_on} - {derivation.title}
        is_optional = NO_DERIVATIVE in problems or derivation.is_extra or not needs_one
        if (record["kind"] == "unverified" or _is_outside_any_case(record)) and is_optional:
            reason = next(iter(problems.values()), record["finding"])
            if reason and has_none:
                kept.append(record)
            elif reason:
                notes.append(f"the {record['op']} was not checked: {reason}")
        elif any(titles.get(x["op"]) in bases and _repeats(record, x) for x in records):
            repeating[derivation.title] = None
        else:
            kept.append(record)
    if repeating:
        notes.append(f"what is reported above also shows in its {', '.join(repeating)}")
    return kept, [*dict.fromkeys(notes)]
