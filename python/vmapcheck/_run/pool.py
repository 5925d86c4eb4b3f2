"""The templates that this process keeps, and getting a new process from the right one.

Each framework has a *root* template, with the installed packages that every worker of it imports.
The user's own modules may do anything as they are imported. So they go into a *branch*, which is
forked from the root and serves only the checks that name just those modules.
"""

from __future__ import annotations

import atexit
import os
import signal
import socket
import sys
import threading
import weakref
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from .. import _engine
from .._frameworks.sending import spec_of
from .._objects.origin import is_platform, package_of
from .channel import Channel, is_readable
from .parcel import Parcel
from .surroundings import Surroundings

IMPORT_SECONDS = 120
_SECONDS_TO_FINISH = 0.5
_MOST_BRANCHES = 4
_MOST_THREADED_IN_PACKAGE = 3
_PROGRAM = """import sys
sys.path[:] = sys.argv[4:]
from vmapcheck._template import main
main(sys.argv[1], *map(int, sys.argv[2:4]))"""
_FIRST_VARIABLES = tuple(os.environ)

is_isolated = False  # this process is itself a template or a worker
_lock = threading.RLock()
_processes: weakref.WeakSet[Process] = weakref.WeakSet()
_roots: dict[str, _Template] = {}
# Importing one of these starts a thread, so each worker has to do that itself.
_threaded: set[str] = set()
_threaded_in_package: Counter[str] = Counter()


class _LostError(Exception):
    """A process has ended or does not answer."""


class _ThreadedError(Exception):
    pass


class Process:
    """One that runs a template's program. It is killed, with its group, when this is closed."""

    def __init__(self, parent: Process | None, framework: str = "") -> None:
        """It is forked from its parent, or else is a fresh interpreter for the framework."""
        self.pid, self._parent = 0, parent
        self.channel, far = Channel.pair()
        reader, writer = os.pipe()
        self._lifeline = open(writer, "wb", 0)  # noqa: SIM115 - it lasts as long as the process
        _processes.add(self)
        try:
            if parent:
                parent.channel.send(("fork",), far.fileno(), reader)
            else:
                self.pid = _spawn(framework, far.fileno(), reader)
        finally:
            far.close()
            os.close(reader)

    def has_answered(self) -> bool:
        return bool(is_readable([self.channel.fileno()]))

    def await_start(self, seconds: float = IMPORT_SECONDS) -> Process:
        try:
            if not is_readable([self.channel.fileno()], seconds):
                raise _LostError(f"its modules were not imported in {seconds} s")
            answer, _ = self.channel.receive()
            if isinstance(answer, str):
                raise _ThreadedError(answer)
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError):
                raise _LostError("a fresh interpreter ended as it imported its modules") from None
            raise
        self.pid = answer
        return self

    def abandon(self) -> None:
        """For the child of a fork, which must neither use the process nor keep it alive."""
        self.pid = 0
        self.channel.close()
        self._lifeline.close()

    def finish(self) -> None:
        """For a template. If it is idle it reaps its children, and then ends by itself."""
        if self.pid:
            self.channel.socket.shutdown(socket.SHUT_WR)
            is_readable([self.channel.fileno()], _SECONDS_TO_FINISH)
        self.close()

    def close(self, *, wait: bool = False) -> int:
        """With `wait`, it gives the wait status."""
        pid, status = self.pid, int(signal.SIGKILL)
        if pid:
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        self.abandon()
        if pid and not self._parent:
            _engine.stop_process(pid)
        elif pid and self._parent and self._parent.pid:
            near, far = Channel.pair()
            with near.socket, suppress(EOFError):
                with far.socket:
                    self._parent.channel.send(("reap", pid), far.fileno())
                if wait and is_readable([near.fileno()], IMPORT_SECONDS):
                    status = near.receive()[0]
        return status


def _spawn(framework: str, channel: int, lifeline: int) -> int:
    path = *map(str, sys.path), str(Path(__file__).parents[2])
    options = ["-u", *["-O"] * sys.flags.optimize, *["-B"] * sys.dont_write_bytecode]
    command = [
        sys.executable,
        *options,
        "-c",
        _PROGRAM,
        framework,
        str(channel),
        str(lifeline),
        *path,
    ]
    # A descriptor duplicated onto itself is inherited.
    actions: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_DUP2, f, f) for f in (channel, lifeline)]
    actions += [(os.POSIX_SPAWN_OPEN, f, os.devnull, os.O_RDWR, 0) for f in range(3)]
    environment = {"OMP_WAIT_POLICY": "passive", **os.environ}
    return os.posix_spawn(
        sys.executable,
        command,
        environment,
        file_actions=actions,
        setpgroup=0,
        setsigmask=(),
        setsigdef=[signal.SIGINT],
    )


def _with_parents(name: str) -> list[str]:
    return list(accumulate(name.split("."), "{}.{}".format))


def _variables() -> dict[str, str | None]:
    """The environment, with None for a variable that has been taken away, and may come back."""
    variables = dict.fromkeys(_FIRST_VARIABLES) | dict(os.environ)
    variables.pop("PYTEST_CURRENT_TEST", None)
    return variables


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
        self._drop_spare()
        self.process.finish()

    def _drop_spare(self) -> None:
        spare, self._spare = self._spare, None
        if spare and self.process.pid:
            with suppress(_LostError, _ThreadedError):
                spare.await_start(0)  # without its id it cannot be reaped
            spare.close()

    def _prepare_spare(self) -> Process:
        """A fork shares its memory until it uses it. A rehearsal gets that cost out of the way."""
        if not self._spare:
            self._spare = Process(self.process)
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
            _roots[framework] = _Template(Process(None, framework))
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


class Source:
    """Of processes that have the modules for one parcel."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel
        self._templates: list[_Template] = []  # the root, and then any branch
        self._dropped: list[_Template] = []  # they may still have workers of this run

    def _branch(self, root: _Template) -> _Template:
        parcel, around = self._parcel, self._parcel.surroundings
        key = *parcel.named_modules, around.folder, tuple(around.path), *_variables().items()
        branch = root.branches.pop(key, None)
        if not (branch and branch.is_current()):
            branch = _Template(Process(root.process).await_start())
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

    def start(self) -> Process:
        while True:
            try:
                if not self._templates:
                    self._choose_templates()
                return self._templates[-1].take_spare()
            except _ThreadedError as error:
                _note_threaded(str(error))
                self._drop_last()
            except _LostError:
                self._drop_last()
                raise

    def prepare(self) -> bool:
        """Has the next process forked, for this run or a later one. Says whether it is ready."""
        return self._templates[-1].offers_spare()

    def close(self) -> None:
        self._templates, self._dropped = [], []

    def load(self, modules: Iterable[str]) -> None:
        """For later workers."""
        with _lock:
            for template in self._templates:
                template.load(self._parcel.surroundings, modules)


@atexit.register
def _close_all() -> None:
    _roots.clear()


def _start_afresh() -> None:
    global _lock  # noqa: PLW0603 - another thread may have held it
    _lock = threading.RLock()
    for process in list(_processes):
        process.abandon()
    _roots.clear()


os.register_at_fork(after_in_child=_start_afresh)
