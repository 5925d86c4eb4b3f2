"""Running the engine on Python subjects, here or in fresh interpreters."""

from __future__ import annotations

import json
import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any, cast

from . import _engine
from ._engine import AXES, PROFILES
from ._example import describe_error
from ._notes import Notebook
from ._parcel import CannotSendError, Parcel
from ._subject import Subject, axis_bits


@dataclass(frozen=True)
class Settings:
    profile: str = "default"
    seed: int = 1
    no_fallback: bool = False
    left_out: frozenset[str] = frozenset()
    workers: int = 0  # 0 runs everything in this process
    timeout: float = 30
    memory_limit: int = 8 << 30
    # For a survey of many functions: one that cannot be verified or batched is passed over.
    survey: bool = False
    progress: bool = False

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise ValueError(f"unknown profile {self.profile!r}; there are {', '.join(PROFILES)}")
        for axis in sorted(self.left_out - set(AXES), key=str):
            raise ValueError(f"unknown axis {axis!r}; there are {', '.join(AXES)}")
        if not isinstance(self.seed, int) or not 0 <= self.seed < 1 << 63:
            raise ValueError(
                f"the seed must be a whole number from 0 to 2**63 - 1, not {self.seed!r}"
            )
        if not isinstance(self.timeout, Real):
            raise TypeError(f"the timeout is a number of seconds, not {self.timeout!r}")
        if not self.timeout > 0:
            raise ValueError(f"the timeout must be positive, not {self.timeout!r}")

    def for_engine(self) -> tuple[object, ...]:
        plan = PROFILES.index(self.profile), self.seed, axis_bits(self.left_out)
        limits = self.workers, self.timeout, self.memory_limit
        return *plan, *limits, self.no_fallback, self.survey, self.progress


@dataclass(frozen=True)
class Findings:
    summary: dict[str, Any]  # as `vmapcheck verify --json` prints it
    text: str
    notes: Mapping[tuple[str, str], dict[str, str]]  # by subject and topic


# It is sent to each worker, which must get the same subjects from it.
SubjectMaker = Callable[[], Sequence[Subject]]


def _prepare(subjects: Sequence[Subject], folder: Path) -> Notebook:
    notebook = Notebook(folder / "notes")
    for subject in subjects:
        subject.notebook = notebook
    return notebook


def _launcher(parcel: Parcel, settings: Settings, folder: Path) -> _engine.Launcher:
    (folder / "job").write_bytes(pickle.dumps((settings, parcel)))
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(entry or os.getcwd() for entry in sys.path),
        "PYTHONOPTIMIZE": str(sys.flags.optimize),
        "OMP_WAIT_POLICY": os.environ.get("OMP_WAIT_POLICY", "passive"),
    }

    def launch(board: int, results: int, seat: int) -> int:
        # A descriptor duplicated onto itself is inherited.
        actions = [(os.POSIX_SPAWN_DUP2, file, file) for file in (board, results)]
        ticket = map(str, (folder, os.getpid(), board, results, seat))
        command = [sys.executable, "-m", "vmapcheck._worker", *ticket]
        return os.posix_spawn(
            sys.executable, command, environment, file_actions=actions, setpgroup=0
        )

    return launch


def run(make_subjects: SubjectMaker, settings: Settings) -> Findings:
    subjects = make_subjects()
    with tempfile.TemporaryDirectory(prefix="vmapcheck-") as name:
        folder = Path(name)
        notebook = _prepare(subjects, folder)
        launch = None
        if settings.workers and subjects:
            launch = _launcher(Parcel(subjects[0].framework, make_subjects), settings, folder)
        try:
            summary, text = _engine.run(list(subjects), settings.for_engine(), launch)
        finally:
            if (folder / "error").exists():
                raise pickle.loads((folder / "error").read_bytes()) from None
        notes = notebook.read()
        texts = (text for page in notes.values() for text in page.values())
        if launch and (unsent := subjects[0].framework.unsent(text + "".join(texts))):
            raise CannotSendError(unsent)
        return Findings(json.loads(summary), text, notes)


def _leave_error(error: Exception, folder: Path) -> None:
    """The file appears whole, since a worker can be killed at any time."""
    kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
    draft = folder / f"error-{os.getpid()}"
    draft.write_bytes(pickle.dumps(kind(str(error))))
    draft.replace(folder / "error")


@dataclass(frozen=True)
class _Watched:
    """A subject whose exceptions are left at once: a worker is killed when it reports one."""

    _subject: Subject
    _folder: Path

    def __getattr__(self, name: str) -> object:
        member = getattr(self._subject, name)

        def call(*args: object) -> object:
            try:
                return member(*args)
            except Exception as error:
                _leave_error(error, self._folder)
                raise

        return call if callable(member) else member


def serve(folder: Path, board: int, results: int, seat: int) -> int:
    """A worker's life. An exception that is no verdict is left for `run` to raise."""
    settings, parcel = pickle.loads((folder / "job").read_bytes())
    warnings.simplefilter("ignore")  # as they are where a check runs without isolation
    contexts = ExitStack()  # they last as long as the worker
    try:
        try:
            subjects = parcel.open(contexts, partial(_leave_error, folder=folder))()
        except CannotSendError:
            raise
        except Exception as error:
            raise CannotSendError(describe_error(error)) from error
        _prepare(subjects, folder)
        watched = [cast(Subject, _Watched(subject, folder)) for subject in subjects]
        return _engine.serve(watched, settings.for_engine(), board, results, seat)
    except Exception as error:  # noqa: BLE001
        _leave_error(error, folder)
        return 1
