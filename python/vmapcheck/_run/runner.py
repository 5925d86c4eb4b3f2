"""Running the engine on Python subjects, here or in workers."""

from __future__ import annotations

import json
import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from .. import _engine
from .._engine import AXES, PROFILES
from .parcel import CannotSendError, Parcel
from .pool import Templates
from .subject import Subject
from .worker import SubjectMaker
from .workers import Workers


@dataclass(frozen=True)
class Settings:
    profile: str = "default"
    seed: int = 1
    no_fallback: bool = False
    left_out: frozenset[str] = frozenset()
    workers: int = 0  # 0 runs everything in this process
    timeout: float | None = 30  # for one call; None until it has been estimated
    is_estimate: bool = False
    # For a survey of many functions: one that cannot be verified or batched is passed over.
    survey: bool = False
    progress: bool = False
    time_limit: float = math.inf  # in seconds from `began`, which is on the engine's clock
    began: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise ValueError(f"unknown profile {self.profile!r}; there are {', '.join(PROFILES)}")
        for axis in sorted(self.left_out - set(AXES), key=str):
            raise ValueError(f"unknown axis {axis!r}; there are {', '.join(AXES)}")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 1 << 63:
            raise ValueError(
                f"the seed must be a whole number from 0 to 2**63 - 1, not {self.seed!r}"
            )
        timeout = math.inf if self.timeout is None else self.timeout
        for name, seconds in ("timeout", timeout), ("time limit", self.time_limit):
            if not isinstance(seconds, Real):
                raise TypeError(f"the {name} is a number of seconds, not {seconds!r}")
            if not seconds > 0:
                raise ValueError(f"the {name} must be positive, not {seconds!r}")

    @property
    def keywords(self) -> dict[str, object]:
        return {**vars(self), "left_out": tuple(self.left_out), "timeout": self.timeout or 0}


@dataclass(frozen=True)
class Findings:
    summary: dict[str, Any]  # as `vmapcheck verify --json` prints it
    text: str
    notes: Mapping[tuple[str, str], dict[str, str]]  # by subject and topic

    def with_note(self, text: str) -> Findings:
        return replace(self, notes={**self.notes, ("", "note"): {text: ""}})


def _findings(report: bytes, text: bytes) -> Findings:
    summary = json.loads(report)
    notes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for result in summary["results"]:
        for topic, key, words in map(json.loads, result.pop("notes", ())):
            notes[result["op"], topic].setdefault(key, words)
    return Findings(summary, text.decode(errors="replace"), notes)


def run_in(workers: Workers, subjects: Sequence[Subject], settings: Settings) -> Findings:
    workers.keywords = settings.keywords
    findings = _findings(*_engine.run(list(subjects), workers, **settings.keywords))
    if workers.attend():
        workers.relay()
    problems = (words for page in findings.notes.values() for words in page.values())
    if unsent := subjects[0].framework.unsent(findings.text + "".join(problems)):
        raise CannotSendError(unsent)
    return findings


def run(make_subjects: SubjectMaker, settings: Settings) -> Findings:
    subjects = make_subjects()
    if not settings.workers:
        return _findings(*_engine.run(list(subjects), None, **settings.keywords))
    parcel = Parcel(subjects[0].framework, (make_subjects, None))
    with closing(Workers(Templates(parcel))) as workers:
        return run_in(workers, subjects, settings)
