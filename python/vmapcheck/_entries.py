"""The entries of a file of known failures, as a check or a report has judged them."""

from __future__ import annotations

from dataclasses import dataclass

from ._run.runner import Findings


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One `xfail(...)` or `skip(...)`."""

    file: str
    line: int
    op: str
    skips: bool
    reason: str
    standing: str  # "used", "stale", "expired", "idle" or "unjudged"
    text: str  # its place and its words, and if it is stale why

    def __str__(self) -> str:
        return f"STALE {self.text}" if self.standing == "stale" else self.text


def entries_of(findings: Findings) -> tuple[Entry, ...]:
    names = "file", "line", "op", "reason", "standing", "text"
    return tuple(
        Entry(skips=record["kind"] == "skip", **{name: record[name] for name in names})
        for record in findings.summary["expectations"]
    )


def with_standing(entries: tuple[Entry, ...], standing: str) -> tuple[Entry, ...]:
    return tuple(entry for entry in entries if entry.standing == standing)
