"""Running the engine on Python subjects, here or in fresh interpreters."""

from __future__ import annotations

import io
import json
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, cast

from . import _engine
from ._engine import AXES, PROFILES
from ._frameworks.base import Framework
from ._notes import Notebook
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


class CannotSendError(TypeError):
    def __init__(self, cause: BaseException) -> None:
        super().__init__(
            "isolate=True sends the function and its example to a fresh interpreter, and they "
            f"cannot be sent: {type(cause).__name__}: {cause}. Define the function, and any custom "
            "op that it uses, in a module that can be imported."
        )


def _prepare(subjects: Sequence[Subject], folder: Path) -> Notebook:
    notebook = Notebook(folder / "notes")
    for subject in subjects:
        subject.notebook = notebook
    return notebook


def _pack(make_subjects: SubjectMaker, framework: Framework) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> object:
            return framework.reduce(value) or super().reducer_override(value)

    job = io.BytesIO()
    try:
        Pickler(job).dump(make_subjects)
    except Exception as error:
        raise CannotSendError(error) from error
    return job.getvalue()


def _launcher(
    job: bytes, framework: Framework, settings: Settings, folder: Path
) -> _engine.Launcher:
    (folder / "job").write_bytes(pickle.dumps((settings, job)))
    environment = {
        **os.environ,
        **framework.worker_environment(),
        "PYTHONPATH": os.pathsep.join(entry or os.getcwd() for entry in sys.path),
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
            framework = subjects[0].framework
            launch = _launcher(_pack(make_subjects, framework), framework, settings, folder)
        try:
            summary, text = _engine.run(list(subjects), settings.for_engine(), launch)
        finally:
            if (folder / "error").exists():
                raise pickle.loads((folder / "error").read_bytes()) from None
        return Findings(json.loads(summary), text, notebook.read())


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
    settings, job = pickle.loads((folder / "job").read_bytes())
    try:
        try:
            subjects = pickle.loads(job)()
        except Exception as error:
            raise CannotSendError(error) from error
        _prepare(subjects, folder)
        watched = [cast(Subject, _Watched(subject, folder)) for subject in subjects]
        return _engine.serve(watched, settings.for_engine(), board, results, seat)
    except Exception as error:  # noqa: BLE001
        _leave_error(error, folder)
        return 1
