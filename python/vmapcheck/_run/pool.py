"""The templates and idle workers that this process keeps, and getting the right one for a parcel.

Each framework has a *root* template, with the installed packages that every worker of it imports.
The user's own modules may do anything as they are imported. So they go into a *branch*, which is
forked from the root and serves only the checks that name just those modules.
"""

from __future__ import annotations

import atexit
import os
import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import Any

from .._frameworks.sending import spec_of
from .._objects.origin import is_platform, package_of
from .parcel import Parcel
from .process import LostError, Process, Source, ThreadedError, spawn
from .surroundings import Surroundings, lasting

_MOST_BRANCHES = 4
_MOST_IDLE = 6
_SECONDS_TO_CLEAN = 10
_MOST_THREADED_IN_PACKAGE = 3
_FIRST_VARIABLES = tuple(lasting(os.environ))

_lock = threading.RLock()
_roots: dict[str, _Template] = {}
_idle: list[Process] = []  # the latest to have worked comes first
# Importing one of these starts a thread, so each worker has to do that itself.
_threaded: set[str] = set()
_threaded_in_package: Counter[str] = Counter()


def _with_parents(name: str) -> list[str]:
    return list(accumulate(name.split("."), "{}.{}".format))


def _variables() -> dict[str, str | None]:
    """The environment, with None for a variable that has been taken away, and may come back."""
    return dict.fromkeys(_FIRST_VARIABLES) | lasting(os.environ)


class _Template:
    def __init__(self, process: Process) -> None:
        self.process = process
        self._spare: Process | None = None
        self.branches: dict[object, _Template] = {}  # the latest to be used comes last
        self._asked: set[str] = set()
        # What its imports may have depended on.
        self._specs: dict[str, object] = {}
        self._variables = _variables()

    def __del__(self) -> None:
        """It lasts as long as it is kept here, or a check is using it."""
        self.branches.clear()
        with _lock:
            for worker in [worker for worker in _idle if worker.parent is self.process]:
                _idle.remove(worker)
                worker.close()
        self._drop_spare()
        self.process.finish()

    def _drop_spare(self) -> None:
        spare, self._spare = self._spare, None
        if spare and self.process.pid:
            with suppress(LostError, ThreadedError):
                spare.await_start(0)  # without its id it cannot be reaped
            spare.close()

    def _prepare_spare(self) -> Process:
        """A fork shares its memory until it uses it. A rehearsal gets that cost out of the way."""
        if not self._spare:
            self._spare = self.process.fork()
            self._spare.channel.send(("rehearse",))
        return self._spare

    def offers_spare(self) -> bool:
        with _lock:
            return self._prepare_spare().has_answered()

    def take_spare(self) -> Process:
        with _lock:
            spare, self._spare = self._prepare_spare(), None
        return spare.await_start()

    def depend_on(self, modules: Iterable[str]) -> None:
        self._specs.update({name: spec_of(name) for name in modules if not is_platform(name)})

    def load(self, surroundings: Surroundings, modules: Iterable[str]) -> None:
        """It returns at once."""
        lines = [_with_parents(name) for name in modules if name not in self._asked]
        self._asked.update(line[-1] for line in lines)
        if names := [name for line in lines if _threaded.isdisjoint(line) for name in line]:
            self._drop_spare()
            self.depend_on(names)
            self._variables |= _variables()
            self.process.channel.send(("load", surroundings, list(dict.fromkeys(names))))

    def is_current(self) -> bool:
        """A variable that is new has had no part in what the caller imported before it."""
        return (
            not self.process.has_answered()  # or else it has ended
            and self._variables.items() <= _variables().items()
            and all(spec_of(name) is spec for name, spec in self._specs.items())
        )


def _root_of(framework: str) -> _Template:
    with _lock:
        if framework not in _roots or not _roots[framework].is_current():
            _roots[framework] = _Template(Process(partial(spawn, framework)))
        return _roots[framework]


def warm_up(framework: str) -> None:
    """A new root imports the framework while the caller goes on. A failure will show again."""
    with suppress(Exception):
        _root_of(framework)


def _note_threaded(name: str) -> None:
    """Each module that imports such a one would be found out in turn, at the cost of a template."""
    _threaded.add(name)
    _threaded_in_package[package_of(name)] += 1
    if _threaded_in_package[package_of(name)] == _MOST_THREADED_IN_PACKAGE:
        _threaded.add(package_of(name))


def _has_tidied_up(worker: Process, seconds: float) -> bool:
    """After its last run. One that could not make itself clean has ended."""
    try:
        while not worker.is_clean and worker.has_answered(seconds):
            worker.is_clean = worker.channel.receive()[0][0] == "clean"
    except EOFError:
        return True
    return worker.is_clean


class Templates(Source):
    """The source of workers that are sent a parcel."""

    def __init__(self, parcel: Parcel, *, reuses: bool = False) -> None:
        self._parcel, self._reuses = parcel, reuses
        self._templates: list[_Template] = []  # the root, and then any branch
        self._dropped: list[_Template] = []  # they may still have workers of this run

    def _branch(self, root: _Template) -> _Template:
        parcel, around = self._parcel, self._parcel.surroundings
        key = *parcel.named_modules, around.folder, tuple(around.path), *_variables().items()
        branch = root.branches.pop(key, None)
        if not (branch and branch.is_current()):
            branch = _Template(root.process.fork().await_start())
            branch.depend_on(around.finder.places)
            branch.load(around, parcel.named_modules)
        root.branches[key] = branch
        if len(root.branches) > _MOST_BRANCHES:
            del root.branches[next(iter(root.branches))]
        return branch

    def _choose_templates(self) -> None:
        parcel = self._parcel
        with _lock:
            root = _root_of(parcel.framework_name)
            self._templates = [root]
            root.load(parcel.surroundings, parcel.installed_modules)
            if parcel.named_modules:
                self._templates.append(self._branch(root))
                self._templates[-1].load(parcel.surroundings, parcel.installed_modules)

    def _drop_last(self) -> None:
        """Another thread may have replaced it already."""
        spoiled, root = self._templates[-1], self._templates[0]
        with _lock:
            kept: dict[Any, _Template] = _roots if spoiled is root else root.branches
            for key in [key for key, template in kept.items() if template is spoiled]:
                del kept[key]
        self._dropped += self._templates
        self._templates = []

    def _suitable(self) -> list[Process]:
        premises, template = self._parcel.premises, self._templates[-1].process
        return [
            worker
            for worker in (_idle if self._reuses else ())
            if worker.parent is template
            and all(worker.premises.get(name, value) == value for name, value in premises.items())
        ]

    def _take_idle(self) -> Process | None:
        while True:
            with _lock:
                if not (suitable := self._suitable()):
                    return None
                _idle.remove(worker := suitable[0])
            if _has_tidied_up(worker, _SECONDS_TO_CLEAN) and not worker.has_answered():
                return worker
            worker.close()

    def _take(self) -> Process:
        while True:
            try:
                if not self._templates:
                    self._choose_templates()
                return self._take_idle() or self._templates[-1].take_spare()
            except ThreadedError as error:
                _note_threaded(str(error))
                self._drop_last()
            except LostError:
                self._drop_last()
                raise

    def stop_reusing(self) -> None:
        self._reuses = False

    def start(self, output: int) -> Process:
        worker = self._take()
        worker.premises |= self._parcel.premises
        worker.channel.send(("work", self._parcel), output)
        if not worker.is_used:
            self._templates[-1].offers_spare()
        return worker

    def is_ready(self, *, only_warm: bool) -> bool:
        with _lock:
            if suitable := self._suitable():
                return _has_tidied_up(suitable[0], 0)
        return not only_warm and self._templates[-1].offers_spare()

    def keep(self, workers: list[Process]) -> None:
        """Of those that hold a part of a GPU's memory, only the latest is kept."""
        is_on_gpu = self._parcel.framework.is_on_gpu
        with _lock:
            for worker in [worker for worker in _idle if worker.is_on_gpu and is_on_gpu]:
                _idle.remove(worker)
                worker.close()
            for worker in reversed(workers):
                worker.is_used, worker.is_clean, worker.is_on_gpu = True, False, is_on_gpu
                _idle.insert(0, worker)
            while len(_idle) > _MOST_IDLE:
                _idle.pop().close()

    def close(self) -> None:
        self._templates, self._dropped = [], []

    def load(self, modules: Iterable[str]) -> None:
        with _lock:
            for template in self._templates:
                template.load(self._parcel.surroundings, modules)


@atexit.register
def _close_all() -> None:
    _roots.clear()


def _start_afresh() -> None:
    global _lock  # noqa: PLW0603 - another thread may have held it
    _lock = threading.RLock()
    _idle.clear()
    _roots.clear()


os.register_at_fork(after_in_child=_start_afresh)
