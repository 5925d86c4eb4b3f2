"""A template or a worker: starting it, and ending it with the caller or before."""

from __future__ import annotations

import faulthandler
import fcntl
import io
import os
import resource
import signal
import socket
import sys
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import _engine
from .channel import Channel, is_readable
from .surroundings import environment_for_workers

IMPORT_SECONDS = 120
_SECONDS_TO_FINISH = 0.5
_PROGRAM = """import sys
sys.path[:] = sys.argv[4:]
from vmapcheck._template import main
main(sys.argv[1], *map(int, sys.argv[2:4]))"""

is_isolated = False  # this process is itself a template or a worker
_processes: weakref.WeakSet[Process] = weakref.WeakSet()


class LostError(Exception):
    """A process has ended or does not answer."""


class ThreadedError(Exception):
    """A template cannot fork, since the module that this names has started a thread."""


class Process:
    """It is killed, with its group, when this is closed."""

    def __init__(self, start: Callable[[int, int], int], parent: Process | None = None) -> None:
        """`start` gets the far ends of its channel and lifeline, and gives its id, or 0."""
        self.pid, self.parent = 0, parent
        self.is_used = False  # by an earlier run
        self.is_clean = False  # it has said so since
        self.is_on_gpu = False
        self.premises: dict[object, int] = {}  # of all the parcels that it has had
        self.channel, far = Channel.pair()
        reader, writer = os.pipe()
        self._lifeline = open(writer, "wb", 0)  # noqa: SIM115 - it lasts as long as the process
        _processes.add(self)
        try:
            self.pid = start(far.fileno(), reader)
        finally:
            far.close()
            os.close(reader)

    def fork(self) -> Process:
        """Of a template. The child's start is to be awaited."""

        def ask(channel: int, lifeline: int) -> int:
            self.channel.send(("fork",), channel, lifeline)
            return 0

        return Process(ask, self)

    def has_answered(self, seconds: float = 0) -> bool:
        return bool(is_readable([self.channel.fileno()], seconds))

    def await_start(self, seconds: float = IMPORT_SECONDS) -> Process:
        try:
            if not self.has_answered(seconds):
                raise LostError(f"its modules were not imported in {seconds} s")
            answer, _ = self.channel.receive()
            if isinstance(answer, str):
                raise ThreadedError(answer)
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError):
                raise LostError("a fresh interpreter ended as it imported its modules") from None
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
            self.has_answered(_SECONDS_TO_FINISH)
        self.close()

    def close(self, *, wait: bool = False) -> int:
        """With `wait`, it gives the wait status."""
        pid, status = self.pid, int(signal.SIGKILL)
        if pid:
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        self.abandon()
        if pid and not self.parent:
            with suppress(ChildProcessError):  # the program may reap all its children itself
                status = os.waitpid(pid, 0)[1]
        elif pid and self.parent and self.parent.pid:
            near, far = Channel.pair()
            with near.socket, suppress(EOFError):
                with far.socket:
                    self.parent.channel.send(("reap", pid), far.fileno())
                if wait and is_readable([near.fileno()], IMPORT_SECONDS):
                    status = near.receive()[0]
        return status


class Source(ABC):
    """Where the workers of one run come from, and go to."""

    @abstractmethod
    def start(self, output: int) -> Process:
        """A worker that has the run's subjects, and prints to that file."""

    def is_ready(self, *, only_warm: bool) -> bool:
        """Whether `start` would return at once."""
        return not only_warm

    def load(self, modules: Iterable[str]) -> None:  # noqa: B027
        """Has later workers start with these."""

    def stop_reusing(self) -> None:  # noqa: B027
        """Has later workers be new ones."""

    def keep(self, workers: list[Process]) -> None:
        """Takes over those that may serve a later run."""
        for worker in workers:
            worker.close()

    def close(self) -> None:  # noqa: B027
        """The run is over."""


def spawn(framework: str, channel: int, lifeline: int) -> int:
    """A fresh interpreter, as a template."""
    path = *map(str, sys.path), str(Path(__file__).parents[2])
    options = ["-u", *["-O"] * sys.flags.optimize, *["-B"] * sys.dont_write_bytecode]
    arguments = framework, str(channel), str(lifeline), *path
    # A descriptor duplicated onto itself is inherited.
    actions: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_DUP2, f, f) for f in (channel, lifeline)]
    actions += [(os.POSIX_SPAWN_OPEN, f, os.devnull, os.O_RDWR, 0) for f in range(3)]
    return os.posix_spawn(
        sys.executable,
        [sys.executable, *options, "-c", _PROGRAM, *arguments],
        environment_for_workers(),
        file_actions=actions,
        setpgroup=0,
        setsigmask=(),
        setsigdef=[signal.SIGINT],
    )


def fork_for(job: Callable[[int], object], channel: int, lifeline: int) -> int:
    """A copy of this process, which gives the job its channel."""
    if child := os.fork():
        with suppress(ProcessLookupError):
            os.setpgid(child, child)  # as it does itself, so that this holds whichever runs first
        return child
    try:
        os.setpgid(0, 0)
        end_with(lifeline)
        become_isolated()
        _engine.unbind_from_place()
        job(channel)
    finally:
        os._exit(1)


def end_with(lifeline: int) -> None:
    """Has the kernel kill this process's group as soon as the pipe's other end is closed.

    That happens however the caller ends, and whichever of its threads started this process.
    """
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if is_readable([lifeline]):
        os._exit(1)


def become_isolated() -> None:
    """A crash is a verdict here. A fork of the caller has had a notebook's streams, or pytest's."""
    global is_isolated  # noqa: PLW0603
    is_isolated = True
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    errors = io.FileIO(2, "w", closefd=False)
    sys.stdout = sys.stderr = io.TextIOWrapper(
        errors, "utf-8", "backslashreplace", write_through=True
    )


def print_to(output: int) -> None:
    """Takes the file over."""
    for number in 1, 2:
        os.dup2(output, number)
    os.close(output)


def _abandon_all() -> None:
    for process in list(_processes):
        process.abandon()


os.register_at_fork(after_in_child=_abandon_all)
