"""What a check gives."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import indent
from typing import Any

from ._blame.owners import USER
from ._derived_findings import Record, cause_of, is_expected, sifted
from ._engine import KINDS
from ._entries import Entry, entries_of, with_standing
from ._frameworks.base import Framework
from ._functions import constants
from ._functions.derivations import NO_DERIVATIVE
from ._functions.sample import Sample
from ._functions.structure import StructureError
from ._run import runner
from ._run.runner import Findings, Reporting, Settings, Stored
from ._words import counted, some_of

_MOST_AXES_TO_SKIP = 2
_LONGEST_SCRIPT_SHOWN = 100_000  # characters; a script holds the values of its inputs
_MOST_TRACEBACK_LINES = 16
_WIDEST = 200
_BY_CHOICE = constants.PINNED, constants.UNIFORM  # their own words say what would vary them
_HOW_TO_VARY = "give other values in examples=[...], or pass a tensor by position to batch it"

_OF_TENSORS = "extents", "ranks", "dtypes"  # dimensions of the plan that vary the call
_VARYING = {*_OF_TENSORS, "attributes"}
_NO_OTHER = "the plain call took none of those that were tried; examples=[...] can give some"

# The attachments that are added to the details, with their labels and wording.
_REMARKS = {
    "no_op": ("op", "looking for it failed: {}"),
    "alone": ("alone", "{}"),
    "other": ("also", "{} fails too"),
    "known": ("known", "it looks like the bug that {} shows"),
    "no_script": ("no script", "{}"),
}


@dataclass(frozen=True, kw_only=True)
class Failure:
    """The failing cases that have one cause."""

    function: str
    kind: str  # docs/python.md lists them
    headline: str
    count: int
    details: str  # the smallest case, both results and the diagnosis
    script: str = field(repr=False)  # reproduces it without vmapcheck, unless it is empty
    axes: tuple[str, ...] = ()  # the dimensions of the plan that its cases came from
    id: str = ""  # of the smallest case
    # These three are empty where they are not known.
    op: str = ""  # at which the loop and vmap first part
    where: str = ""  # the file and line of that call
    owner: str = ""  # of its rule: "user", or the name of a package
    traceback: str = field(default="", repr=False)  # of the error, if either side raised one
    entry: Entry | None = None  # that expects it
    can_replay: bool = field(default=False, repr=False)  # by its id

    def _advice(self) -> list[str]:
        """How to live with a fault that only some corner of the plan shows."""
        if not 0 < len(self.axes) <= _MOST_AXES_TO_SKIP or "positions" in self.axes:
            return []
        axes = self.axes[0] if len(self.axes) == 1 else list(self.axes)
        return [f"  If such cases do not matter to you, skip={json.dumps(axes)} leaves them out."]

    def _title(self) -> str:
        cases = f" ({counted(self.count, 'case')})" if self.id else ""
        return f"{self.function}: {self.headline}{cases}"

    def __str__(self) -> str:
        lines = [f"FAIL {self._title()}", indent(self.details, "  ")]
        lines += [f"  replay     check(..., replay={self.id!r})"] * self.can_replay
        lines += self._advice()
        if self.traceback:
            lines += ["", indent(_abridged(self.traceback), "    "), ""]
        if len(self.script) > _LONGEST_SCRIPT_SHOWN:
            size = f"{len(self.script):,} characters"
            lines.append(f"  The failure's `script` reproduces it without vmapcheck ({size}).")
        elif self.script:
            lines += ["  This reproduces it without vmapcheck:", "", indent(self.script, "    ")]
        return "\n".join(lines).rstrip()


class _Warning(Failure):
    """Most checks in PyTorch give one, so it is brief."""

    def __str__(self) -> str:
        lines = self.details.splitlines()
        when = [line for line in lines if line.startswith("fails only")] or lines
        if {*self.axes} <= _VARYING:  # the call is another than the reader's
            when = lines
        shown = when[:1] + [line for line in lines if line.startswith(("op ", "known "))]
        return "\n  ".join([f"WARNING {self._title()}", *map(_on_one_line, shown)])


class _Expected(Failure):
    def __str__(self) -> str:
        assert self.entry
        reason = f" ({self.entry.reason})" * bool(self.entry.reason)
        return f"XFAIL {self._title()}\n  by {self.entry}{reason}"


def _on_one_line(text: str) -> str:
    return text if len(text) <= _WIDEST else f"{text[:_WIDEST]}..."


def _abridged(traceback: str) -> str:
    lines = traceback.splitlines()
    if len(lines) > _MOST_TRACEBACK_LINES:
        lines[1:-_MOST_TRACEBACK_LINES] = ["  ... (the failure's `traceback` has it all)"]
    return "\n".join(lines)


def _by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    return {why: [name for name in reasons if reasons[name] == why] for why in reasons.values()}


@dataclass(frozen=True, kw_only=True)
class Result:
    """It is true if it is `ok`: no case failed that no entry expects, and no entry is stale."""

    function: str
    framework: str  # with its version
    device: str = "cpu"
    failures: tuple[Failure, ...]
    # Differences away from the call as given, such as at batch size 0, in ops of others.
    warnings: tuple[Failure, ...] = ()
    expected: tuple[Failure, ...] = ()  # by the file of known failures
    entries: tuple[Entry, ...] = ()  # all of that file's
    cases: int
    compared: int  # the cases that compared values
    batched: tuple[str, ...]  # the paths of the tensors that were
    varied: tuple[str, ...] = ()  # the other arguments that had more than one value
    constant: Mapping[str, str]  # the paths of what never varied, each with the reason
    fallback_ops: tuple[str, ...]  # those seen to take PyTorch's slow fallback
    left_out: Mapping[str, str]  # the plan's dimensions that were not tried, each with the reason
    notes: tuple[str, ...]
    seconds: float
    _stored: Stored = field(default=Stored("", ""), repr=False, compare=False)

    @property
    def stale(self) -> tuple[Entry, ...]:
        """The entries for this function whose cases all ran, and did not fail as they say."""
        return with_standing(self.entries, "stale")

    @property
    def ok(self) -> bool:
        return not (self.failures or self.stale)

    def __bool__(self) -> bool:
        return self.ok

    def _summary(self) -> str:
        verdict = "FAILED" if not self.ok else "PASSED" if self.cases else "SKIPPED"
        cases = counted(self.cases, "case")
        device = f", {self.device}" * (self.device != "cpu")
        lines = [
            f"{verdict} {self.function} on {self.framework}{device}: {cases}, "
            f"{self.compared:,} compared values, {self.seconds:.2f} s"
        ]
        if self.batched:
            lines.append(f"  batched    {some_of(self.batched)}")
        if self.varied:
            lines.append(
                f"  varied     {some_of(self.varied)}: between calls, and not between lanes"
            )
        for reason, names in _by_reason(self.constant).items():
            lines.append(f"  constant   {some_of(names)}: {reason}")
        if uncovered := [name for name, why in self.constant.items() if why not in _BY_CHOICE]:
            lines.append(f"  not varied {some_of(uncovered)}: {_HOW_TO_VARY}")
        if self.fallback_ops:
            ops = ", ".join(self.fallback_ops)
            lines.append(f"  fallback   {ops} took the slow fallback, where no rule is tested")
        for reason, axes in _by_reason(self.left_out).items():
            lines.append(f"  left out   {', '.join(axes)}: {reason}")
        lines += [f"  note       {note}" for note in self.notes]
        lines += [f"  expired    {entry}" for entry in with_standing(self.entries, "expired")]
        return "\n".join(lines)

    def __str__(self) -> str:
        parts = (*self.failures, *self.stale, *self.expected, *self.warnings)
        return "\n\n".join([*map(str, parts), self._summary()])

    def _repr_html_(self) -> str:
        return runner.merge([self._stored], Reporting(), caption=self._summary()).section


def _blame(attachments: Mapping[str, str]) -> list[str]:
    op, where, owner = (attachments.get(name) for name in ("op", "where", "owner"))
    whose = "your own" if owner == USER else f"{owner}'s"
    remarks = [("op", f"{op} ({whose}){f' at {where}' if where else ''}")] if op else []
    if not op and owner == USER:
        remarks.append(("op", "none fails alone, but a rule of your own ran"))
    for name, (label, words) in _REMARKS.items():
        remarks += [(label, words.format(attachments[name]))] if name in attachments else []
    return [f"{label:<10} {text}" for label, text in remarks]


def _is_warning(record: Mapping[str, Any]) -> bool:
    """docs/python.md has the table. What has not been looked into is taken for the user's."""
    attachments = record.get("attachments", {})
    is_excused = attachments.get("owner", USER) != USER or "loop_died" in attachments
    is_excused |= "tolerated" in attachments
    return is_excused and not record["as_given"]


def _failure(
    record: Record, findings: Findings, entries: Sequence[Entry], *, is_warning: bool
) -> Failure:
    """From one of the engine's failures."""
    entry = entries[record["entry"]] if is_expected(record) and not is_warning else None
    attachments = record.get("attachments", {})
    if record.get("afresh", "fails") != "fails":  # these came from a worker whose state was stale
        kept = {name: attachments[name] for name in ("op", "where", "owner") if name in attachments}
        attachments = kept | {"no_script": "one call alone does not show the failure"}
    kind, headline = KINDS[record["kind"]], record["headline"]
    details = [f"{remark['label']:<10} {remark['text']}" for remark in record["remarks"]]
    if any(StructureError.__name__ in line for line in details):
        kind, headline = "shape", "the result has another structure"
    details += filter(None, (record["finding"], record["pattern"]))
    details += _blame(attachments)
    if "loop_died" in attachments and not record["as_given"]:
        headline += ", on values that the check made up"
    if record["kind"] == "unverified" and (
        problems := findings.notes.get((record["op"], "problem"))
    ):
        kind, reason = next(iter(problems.items()))
        headline, details = "cannot be verified", [reason]
    return (_Warning if is_warning else _Expected if entry else Failure)(
        function=" ".join(filter(None, (record["op"], attachments.get("variant")))),
        kind="unverified" if kind == NO_DERIVATIVE else kind,
        headline=headline,
        count=record["count"],
        details="\n".join(details),
        script=attachments.get("script", ""),
        axes=tuple(record["axes"]),
        id=record["id"],
        entry=entry,
        can_replay=bool(record["id"]) and record.get("afresh") != "passes",
        **{name: attachments.get(name, "") for name in ("op", "where", "owner", "traceback")},
    )


def _left_out(framework: Framework, settings: Settings, findings: Findings) -> dict[str, str]:
    reasons = dict.fromkeys(findings.summary["left_out"], f"not in the profile {settings.profile}")
    reasons |= findings.summary["why_left_out"]
    for (_, topic), page in findings.notes.items():
        reasons |= page if topic == "left out" else {}
    if findings.summary["compared"]:
        varied = _on_topic(findings, "varied axis")
        reasons = {axis: _NO_OTHER for axis in _OF_TENSORS if axis not in varied} | reasons
    return reasons | dict(framework.left_out) | dict.fromkeys(sorted(settings.left_out), "as asked")


def _on_topic(findings: Findings, topic: str) -> list[str]:
    return sorted(
        {key for (_, name), page in findings.notes.items() if name == topic for key in page}
    )


def _budget_note(summary: Mapping[str, Any]) -> str:
    if not summary["capped"]:
        return "every choice of in-dims was tried, and the other axes within a budget of cases"
    tuples = "pair" if summary["in_pairs"] else "triple" if summary["in_triples"] else ""
    covered = f", but all those of every {tuples} of tensors" if tuples else ""
    return f"not every choice of in-dims was tried{covered}"


def _merged(failures: Iterable[Failure]) -> tuple[Failure, ...]:
    """Further examples show one fault again, and variations one warning for each of their kinds."""
    kept: list[Failure] = []
    for new in failures:
        for place, old in enumerate(kept):
            is_warning = isinstance(old, _Warning) and {*new.axes} <= _VARYING
            is_repeated = (old.headline, old.axes) == (new.headline, new.axes) and (
                new.function.startswith(f"{old.function} on examples[")
            )
            is_alike = new.op and (type(old), old.op, old.where, old.entry) == (
                type(new),
                new.op,
                new.where,
                new.entry,
            )
            if is_alike and (is_warning or is_repeated):
                axes = tuple(dict.fromkeys(old.axes + new.axes))
                kept[place] = replace(old, count=old.count + new.count, axes=axes)
                break
        else:
            kept.append(new)
    return tuple(kept)


def _identity(record: Record) -> tuple[object, ...]:
    return record["op"], *record["sources"]


def _rulings(
    findings: Findings, failing: Sequence[Record], warning: Sequence[Record]
) -> list[tuple[int, int]]:
    """For the runner's own reports: which of each subject's failures are warnings, and which void.

    One that only repeats a failure in a derivative is not shown in a result, but fails no less.
    """

    def fails(record: Record) -> bool:
        is_repeat = record["id"] and "excuse" not in record.get("attachments", {})
        return any(
            _identity(x) == _identity(record)
            or (
                is_repeat
                and cause_of(x) == cause_of(record)
                and is_expected(x) <= is_expected(record)
            )
            for x in failing
        )

    def bits(records: Iterable[Record], op: str) -> int:
        return sum({1 << source for x in records if x["op"] == op for source in x["sources"]})

    void = [record for record in _all_records(findings) if not fails(record)]
    ops = (result["op"] for result in findings.summary["results"])
    return [(bits(warning, op), bits(void, op)) for op in ops]


def _all_records(findings: Findings) -> list[Record]:
    return [*findings.summary["failures"], *findings.summary["expected_failures"]]


def _with_rulings(name: str, findings: Findings, rulings: list[tuple[int, int]]) -> Findings:
    """A warning meets no entry, so only these findings can say which entries are stale."""
    if not any(map(any, rulings)):
        return findings
    stored = Stored(name, findings.stored)
    return runner.merge([stored], Reporting(keeps_results=True), rulings=rulings)


def result_of(
    samples: Sequence[Sample],
    settings: Settings,
    findings: Findings,
    *,
    strict: bool,
    grad: bool = False,
) -> Result:
    function, summary = samples[0].function, findings.summary
    framework, varied = function.framework, _on_topic(findings, "varied")
    strict = strict or not summary["compared"]  # or else a check of nothing would pass
    all_records = _all_records(findings)
    excuses = [record.get("attachments", {}).get("excuse") for record in all_records]
    records = [record for record, excuse in zip(all_records, excuses) if not excuse]
    notes = [*dict.fromkeys(filter(None, excuses))]
    for sample in samples:
        records, more = sifted(sample.function, records, findings, needs_one=grad)
        notes += more
    warning = [record for record in records if _is_warning(record) and not strict]
    rulings = _rulings(findings, [x for x in records if x not in warning], warning)
    ruled = _with_rulings(function.name, findings, rulings)
    entries = entries_of(ruled)
    found = _merged(_failure(x, findings, entries, is_warning=x in warning) for x in records)
    failures, expected, warnings = (
        tuple(f for f in found if type(f) is kind) for kind in (Failure, _Expected, _Warning)
    )
    skips = [entry for entry in with_standing(entries, "used") if entry.skips]
    notes += [f"cases were skipped by {entry}" for entry in skips]
    notes += _on_topic(findings, "note")
    left_out = function.batching.left_out(framework) | _left_out(framework, settings, findings)
    if settings.replay:
        left_out, notes = {}, [*notes, f"only the case {settings.replay} was run"]
    elif framework.heap_drift and "leaks" not in left_out:
        notes.append(
            f"a leak of up to {framework.heap_drift:,} bytes a call would pass, "
            f"since {framework.title} itself loses some"
        )
    if summary["capped"] or summary["over_budget"]:
        notes.append(f"{_budget_note(summary)}; profile='exhaustive' lifts the cap")
    if summary["cut"]:
        notes.append(f"{summary['cut']:,} cases were cut, since the function is large or slow")
    if summary["out_of_time"]:
        axes = ", ".join(summary["axes_out_of_time"])
        notes.append(
            f"time_limit={settings.time_limit:g} cut {summary['out_of_time']:,} cases, of {axes}"
        )
    if summary["needless"]:
        notes.append(f"{summary['needless']:,} cases were passed over, as like those that failed")
    if summary["given_up"]:
        notes.append("the check was cut short, since it kept crashing or hanging")
    has_run = summary["compared"] or any(failure.id for failure in failures + expected)
    batched = (sample.function.leaves[i].name for sample in samples for i in sample.batchable)
    return Result(
        function=function.name,
        framework=f"{framework.title} {framework.version}",
        device=framework.device or "cpu",
        failures=failures,
        warnings=warnings,
        expected=expected,
        entries=entries,
        cases=ruled.summary["cases"] if has_run or found or not skips else 0,
        compared=summary["compared"],
        batched=tuple(dict.fromkeys(batched)) if has_run else (),
        varied=tuple(varied),
        constant=constants.constants(samples, _on_topic(findings, "constant"), varied),
        fallback_ops=tuple(_on_topic(findings, "fallback")),
        left_out=left_out,
        notes=tuple(notes),
        seconds=summary["seconds"],
        _stored=Stored(f"the check of {function.name}", ruled.stored),
    )
