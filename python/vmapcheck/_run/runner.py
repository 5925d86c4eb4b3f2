"""Running the engine on Python subjects, here or in workers."""

from __future__ import annotations

import json
import math
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

from .. import _engine
from .._engine import AXES, PROFILES
from .calling import for_c
from .parcel import CannotSendError, Parcel
from .pool import Templates
from .subject import Subject
from .worker import SubjectMaker
from .workers import Workers

Path: TypeAlias = "str | bytes | os.PathLike[str]"


class Expectations(NamedTuple):
    """A file of known failures, as it was when it was read."""

    name: bytes
    text: bytes


def read_expectations(path: Path | Expectations) -> Expectations:
    """Raises `OSError` for a file that cannot be read, and `ValueError` for a mistake in it."""
    if isinstance(path, Expectations):
        return path
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"expect is the path of a file of known failures, not {path!r}")
    return Expectations(*_engine.read_expectations(os.fsencode(path)))


def _encoded(text: Path | None) -> bytes | None:
    return None if text is None else os.fsencode(text)


def _decoded(text: bytes) -> str:
    return text.decode(errors="replace")


@dataclass(frozen=True)
class Reporting:
    """What judges the results of a run or a merge, and where they go."""

    expect: Expectations | None = None
    today: str | None = None
    shard: str | None = None
    results: Path | None = None
    junit: Path | None = None
    html: Path | None = None
    keeps_results: bool = False  # in `Findings.stored`, and not in a file

    @property
    def record(self) -> dict[str, object]:
        name, text = self.expect or (None, None)
        texts = ("today", "shard", "results", "junit", "html")
        record: dict[str, object] = {key: _encoded(getattr(self, key)) for key in texts}
        return record | {
            "expect_name": name,
            "expect_text": text,
            "keeps_results": self.keeps_results,
        }


def require_writable(reporting: Reporting) -> None:
    """Raises as a run would for a mistake in it, so that none costs the work before the run."""
    _engine.require_writable(reporting.record)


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
    reporting: Reporting = Reporting()
    replay: str | None = None  # the id of the one case to run, which takes `workers` to be 0
    # The words of the command that replays a case, up to its id. They tell plans apart too.
    command: tuple[str, ...] = ()
    known_ops: tuple[str, ...] = ()  # that an entry may name; if there are none, any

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
        if not isinstance(self.replay, str | None):
            raise TypeError(f"replay is the id of a failure, not a {type(self.replay).__name__}")

    def keywords(self, subjects: Sequence[Subject]) -> dict[str, object]:
        framework = subjects[0].framework
        return vars(self) | {
            "left_out": tuple(self.left_out),
            "timeout": self.timeout or 0,
            "reporting": self.reporting.record,
            "replay": _encoded(self.replay),
            "command": tuple(map(os.fsencode, self.command)),
            "known_ops": tuple(map(os.fsencode, self.known_ops)),
            "release": f"{framework.title} {framework.version}",
        }


@dataclass(frozen=True)
class Findings:
    summary: dict[str, Any]  # as `vmapcheck verify --json` prints it
    text: str
    notes: Mapping[tuple[str, str], dict[str, str]]  # by subject and topic
    has_failed: bool = False  # a case has, and no entry expects it; or an entry is stale
    why_empty: str = ""  # if nothing was checked
    unwritten: tuple[str, ...] = ()  # why each report could not be written
    stored: str = ""  # the text of a results file
    command: tuple[str, ...] = ()  # as in `Settings`
    # Only a merge has these.
    suggestions: str = ""
    section: str = ""

    def with_note(self, text: str) -> Findings:
        return replace(self, notes={**self.notes, ("", "note"): {text: ""}})


def _findings(conclusion: _engine.Conclusion) -> Findings:
    summary = json.loads(conclusion["json"])
    notes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for result in summary["results"]:
        for note in result.pop("notes", ()):
            with suppress(TypeError, ValueError):  # the C command's results have another form
                topic, key, words = json.loads(note)
                notes[result["op"], topic].setdefault(key, words)
    return Findings(
        summary,
        _decoded(conclusion["text"]),
        notes,
        has_failed=conclusion["has_failed"],
        why_empty=_decoded(conclusion["why_empty"]),
        unwritten=tuple(map(_decoded, conclusion["unwritten"])),
        stored=_decoded(conclusion["stored"] or b""),
        command=tuple(map(os.fsdecode, conclusion["replay"])),
    )


class Stored(NamedTuple):
    """Results that are in no file."""

    name: str
    text: str


def merge(
    sources: Iterable[Path | Stored],
    reporting: Reporting,
    *,
    rulings: Iterable[tuple[int, int]] = (),
    caption: str | None = None,
) -> Findings:
    """`_engine.merge` says what the last two are."""
    pairs: list[tuple[bytes, bytes | None]] = [
        (for_c(x.name).encode(), x.text.encode())
        if isinstance(x, Stored)
        else (os.fsencode(x), None)
        for x in sources
    ]
    conclusion, suggestions, section = _engine.merge(
        pairs, reporting.record, list(rulings), None if caption is None else for_c(caption).encode()
    )
    return replace(
        _findings(conclusion), suggestions=_decoded(suggestions), section=_decoded(section or b"")
    )


def run_in(workers: Workers, subjects: Sequence[Subject], settings: Settings) -> Findings:
    workers.keywords = settings.keywords(subjects)
    findings = _findings(_engine.run(list(subjects), workers, **workers.keywords))
    if workers.attend():
        workers.relay()
    problems = (words for page in findings.notes.values() for words in page.values())
    if unsent := subjects[0].framework.unsent(findings.text + "".join(problems)):
        raise CannotSendError(unsent)
    return findings


def run(make_subjects: SubjectMaker, settings: Settings) -> Findings:
    subjects = make_subjects()
    if not settings.workers:
        return _findings(_engine.run(list(subjects), None, **settings.keywords(subjects)))
    parcel = Parcel(subjects[0].framework, (make_subjects, None))
    with closing(Workers(Templates(parcel))) as workers:
        return run_in(workers, subjects, settings)
