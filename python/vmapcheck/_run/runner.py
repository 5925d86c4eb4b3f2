"""Running the engine on Python subjects, here or in fresh interpreters."""

from __future__ import annotations

import builtins
import json
import math
import mmap
import os
import pickle
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Any, BinaryIO, cast

from .. import _engine
from .._engine import AXES, PROFILES
from .._functions.example import describe_error
from .parcel import CannotSendError, Parcel
from .subject import Subject


@dataclass(frozen=True)
class Settings:
    profile: str = "default"
    seed: int = 1
    no_fallback: bool = False
    left_out: frozenset[str] = frozenset()
    workers: int = 0  # 0 runs everything in this process
    timeout: float = 30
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
        for name, seconds in ("timeout", self.timeout), ("time limit", self.time_limit):
            if not isinstance(seconds, Real):
                raise TypeError(f"the {name} is a number of seconds, not {seconds!r}")
            if not seconds > 0:
                raise ValueError(f"the {name} must be positive, not {seconds!r}")

    @property
    def keywords(self) -> dict[str, object]:
        return {**vars(self), "left_out": tuple(self.left_out)}


@dataclass(frozen=True)
class Findings:
    summary: dict[str, Any]  # as `vmapcheck verify --json` prints it
    text: str
    notes: Mapping[tuple[str, str], dict[str, str]]  # by subject and topic


# It is sent to each worker, which must get the same subjects from it.
SubjectMaker = Callable[[], Sequence[Subject]]


def _launcher(inbox: BinaryIO, errors: BinaryIO) -> _engine.Launcher:
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(entry or os.getcwd() for entry in sys.path),
        "PYTHONOPTIMIZE": str(sys.flags.optimize),
        "OMP_WAIT_POLICY": os.environ.get("OMP_WAIT_POLICY", "passive"),
    }

    def launch(shared: int, results: int, slot: int) -> int:
        files = inbox.fileno(), errors.fileno(), shared, results
        # A descriptor duplicated onto itself is inherited.
        actions = [(os.POSIX_SPAWN_DUP2, file, file) for file in files]
        ticket = map(str, (os.getpid(), *files, slot))
        command = [sys.executable, "-m", "vmapcheck._run.worker", *ticket]
        return os.posix_spawn(
            sys.executable, command, environment, file_actions=actions, setpgroup=0
        )

    return launch


def _findings(report: bytes, text: bytes) -> Findings:
    summary = json.loads(report)
    notes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for result in summary["results"]:
        for topic, key, words in map(json.loads, result.pop("notes", ())):
            notes[result["op"], topic].setdefault(key, words)
    return Findings(summary, text.decode(errors="replace"), notes)


def run(make_subjects: SubjectMaker, settings: Settings) -> Findings:
    subjects = make_subjects()
    if not settings.workers:
        return _findings(*_engine.run(list(subjects), None, **settings.keywords))
    framework = subjects[0].framework
    # These files have no names, so nothing is left of them however the processes end.
    with tempfile.TemporaryFile() as inbox, tempfile.TemporaryFile("a+b") as errors:
        pickle.dump((settings, Parcel(framework, make_subjects)), inbox)
        inbox.flush()
        try:
            report, text = _engine.run(
                list(subjects), _launcher(inbox, errors), **settings.keywords
            )
        finally:
            errors.seek(0)
            if (line := errors.readline()).endswith(b"\n"):  # or else its writer was killed
                kind, message = json.loads(line)
                raise getattr(builtins, kind)(message) from None
    findings = _findings(report, text)
    problems = (words for page in findings.notes.values() for words in page.values())
    if unsent := framework.unsent(findings.text + "".join(problems)):
        raise CannotSendError(unsent)
    return findings


def _leave_error(errors: int, error: Exception) -> None:
    """One write to a file in append mode is not interleaved with another worker's."""
    kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
    os.write(errors, json.dumps([kind.__name__, str(error)]).encode() + b"\n")


@dataclass(frozen=True)
class _Watched:
    """A subject whose exceptions are left at once: a worker is killed when it reports one."""

    _subject: Subject
    _errors: int

    def __getattr__(self, method: str) -> object:
        def call(*args: object) -> object:
            try:
                return getattr(self._subject, method)(*args)
            except Exception as error:
                _leave_error(self._errors, error)
                raise

        return call


def serve(inbox: int, errors: int, shared: int, results: int, slot: int) -> int:
    """A worker's life. An exception that is no verdict is left for `run` to raise."""
    with mmap.mmap(inbox, 0) as content:  # the workers share the file's position, so none reads it
        settings, parcel = pickle.loads(content)
    warnings.simplefilter("ignore")  # as they are where a check runs without isolation
    contexts = ExitStack()  # they last as long as the worker
    try:
        try:
            subjects = parcel.open(contexts, partial(_leave_error, errors))()
        except CannotSendError:
            raise
        except Exception as error:
            raise CannotSendError(describe_error(error)) from error
        watched = [cast("_engine.Subject", _Watched(subject, errors)) for subject in subjects]
        return _engine.serve(watched, shared, results, slot, **settings.keywords)
    except Exception as error:  # noqa: BLE001
        _leave_error(errors, error)
        return 1
