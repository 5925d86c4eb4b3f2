"""The program of a template: a process that only imports modules, and forks.

Each check gets new workers, so none is left with anything of an earlier check's. They are warm
since they are forked from a template, which has their imports done. A fork leaves all other
threads behind, and JAX and MLX then hang, so a template never computes. One whose imports have
started a thread says so, and forks no more.

A forked process runs this same program, so it can become a worker or a further template.
"""

from __future__ import annotations

import faulthandler
import fcntl
import gc
import operator
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from . import _frameworks
from ._check import check
from ._engine import AXES
from ._run import pool
from ._run.channel import Channel, is_readable
from ._run.surroundings import Surroundings


def _thread_count() -> int:
    """Without those that their library stops for a fork, as OpenBLAS does."""
    if len(os.listdir("/proc/self/task")) > 1:
        if (child := os.fork()) == 0:
            os._exit(0)
        os.waitpid(child, 0)
    return len(os.listdir("/proc/self/task"))


def _end_with(lifeline: int) -> None:
    """Has the kernel kill this process's group as soon as the pipe's other end is closed.

    That happens however the caller ends, and whichever of its threads started this process.
    """
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if is_readable([lifeline]):
        os._exit(1)


class Program:
    """Each method but `serve` is a request. It gets its arguments, and then the files passed."""

    def __init__(self, channel: int, lifeline: int, framework: str) -> None:
        _end_with(lifeline)
        self._channel, self._lifeline = Channel(channel), lifeline
        self._framework = _frameworks.load(framework)
        self._threaded: str | None = None  # the module that has started a thread

    def serve(self) -> NoReturn:
        try:
            while True:
                (method, *arguments), files = self._channel.receive()
                getattr(self, method)(*arguments, *files)
        finally:
            os._exit(1)  # a framework's own shutdown can take seconds

    def rehearse(self) -> None:
        """Makes a tiny check, for all that is set up on first use."""
        if (example := self._framework.harmless_example()) is not None:
            example = pickle.loads(pickle.dumps(example))
            check(
                operator.neg,
                example,
                skip=set(AXES) - {"positions"},
                profile="quick",
                isolate=False,
            )

    def load(self, surroundings: Surroundings, modules: Sequence[str]) -> None:
        """A module that fails may well not be needed. If it is, a worker will say why it fails."""
        surroundings.adopt()
        threads = _thread_count()
        for name in modules:
            if name not in sys.modules and not self._threaded:
                with suppress(BaseException):
                    import_module(name)
                self._threaded = name if _thread_count() > threads else None
        gc.freeze()  # or each worker's collector would copy all these pages

    def fork(self, channel: int, lifeline: int) -> None:
        """The new channel gets the child's id, or the name of the module that prevents a fork."""
        if self._threaded:
            reply = Channel(channel)
            reply.send(self._threaded)
            reply.close()
        elif os.fork() == 0:
            os.setpgid(0, 0)
            self._channel.close()
            os.close(self._lifeline)
            child = Program(channel, lifeline, self._framework.name)
            child._channel.send(os.getpid())
            child.serve()
        else:
            os.close(channel)
        os.close(lifeline)

    def reap(self, child: int, channel: int) -> None:
        reply = Channel(channel)
        reply.send(os.waitpid(child, 0)[1])
        reply.close()

    def work(self, job: Callable[[Channel, int], object], output: int) -> NoReturn:
        job(self._channel, output)
        os._exit(0)


def main(framework: str, channel: int, lifeline: int) -> NoReturn:
    pool.is_isolated = True
    faulthandler.disable()
    warnings.simplefilter("ignore")  # as they are where a check runs without isolation
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for file in channel, lifeline:
        os.set_inheritable(file, False)
    import_module("cloudpickle")
    program = Program(channel, lifeline, framework)
    program.rehearse()
    program.serve()
