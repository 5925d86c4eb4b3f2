"""The program of a template: a process that only imports modules, and forks.

Workers are forked from a template, which has their imports done. A fork leaves all other threads
behind, and JAX and MLX then hang, so a template never computes. One whose imports have started a
thread says so, and forks no more.

A forked process runs this same program, so it can become a worker or a further template.
"""

from __future__ import annotations

import gc
import linecache
import logging
import operator
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from contextvars import copy_context
from importlib import import_module, invalidate_caches
from typing import NoReturn

from . import _engine, _frameworks
from ._check import check
from ._engine import AXES
from ._objects.origin import is_platform
from ._run import process, worker
from ._run.baseline import Baseline
from ._run.channel import Channel
from ._run.parcel import Parcel
from ._run.surroundings import Surroundings

# How much a worker may grow, and still be kept.
_MOST_BYTES_FOR_FIRST_RUN = 512 << 20
_MOST_BYTES_FOR_LATER_RUNS = 64 << 20
_BYTES_FOR_GPU_LIBRARIES = 2 << 30  # on top of those; each is loaded when it is first needed


def _thread_count() -> int:
    """Without those that their library stops for a fork, as OpenBLAS does."""
    if len(os.listdir("/proc/self/task")) > 1:
        if (child := os.fork()) == 0:
            os._exit(0)
        os.waitpid(child, 0)
    return len(os.listdir("/proc/self/task"))


def _has_children() -> bool:
    with suppress(ChildProcessError):
        return bool(os.waitpid(-1, os.WNOHANG))
    return False


class Program:
    """Each method but `serve` is a request. It gets its arguments, and then the files passed."""

    def __init__(self, channel: int, lifeline: int, framework: str) -> None:
        process.end_with(lifeline)
        self._channel, self._lifeline = Channel(channel), lifeline
        self._framework = _frameworks.load(framework)
        self._threaded: str | None = None  # the module that has started a thread
        self._baseline = Baseline(self._framework)
        self._most_memory = 0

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
        invalidate_caches()
        threads = _thread_count()
        for name in modules:
            if name not in sys.modules and not self._threaded:
                with suppress(BaseException):
                    import_module(name)
                self._threaded = name if _thread_count() > threads else None
        self._baseline.update()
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
            process.end_with(lifeline)
            self._channel, self._lifeline = Channel(channel), lifeline
            self._channel.send(os.getpid())
            self.serve()
        else:
            os.close(channel)
        os.close(lifeline)

    def reap(self, child: int, channel: int) -> None:
        reply = Channel(channel)
        reply.send(os.waitpid(child, 0)[1])
        reply.close()

    def _prepare(self, parcel: Parcel) -> None:
        """What an import changes, a worker that has served may have cached as it was before."""
        parcel.prepare()
        if self._most_memory and not self._baseline.new_modules():
            return
        if self._most_memory and self._baseline.has_residue():
            os._exit(1)
        self._baseline.update()
        gc.freeze()

    def _is_as_found(self, threads: int) -> bool:
        is_busy = threading.active_count() > threads or _has_children()
        has_imported = not all(map(is_platform, self._baseline.new_modules()))
        return not (
            self._baseline.has_residue() or is_busy or has_imported or self._framework.contexts()
        )

    def work(self, parcel: Parcel, output: int) -> None:
        """Only a worker that is left as it was found waits for another parcel."""
        process.print_to(output)
        linecache.checkcache()
        self._prepare(parcel)
        most_memory = self._most_memory or _engine.memory() + _MOST_BYTES_FOR_FIRST_RUN
        most_memory += _BYTES_FOR_GPU_LIBRARIES * parcel.framework.is_on_gpu
        threads = threading.active_count()
        copy_context().run(worker.work, parcel.open, self._channel)
        if _engine.memory() > most_memory or not self._is_as_found(threads):
            os.killpg(0, signal.SIGKILL)
        if self._baseline.new_modules():
            self._baseline.update()
        self._most_memory = self._most_memory or _engine.memory() + _MOST_BYTES_FOR_LATER_RUNS
        self._channel.send(("clean", None))


def main(framework: str, channel: int, lifeline: int) -> NoReturn:
    process.become_isolated()
    # JAX logs each error of a callback in full, and many cases are meant to be rejected.
    logging.getLogger("jax._src.callback").disabled = True
    warnings.simplefilter("ignore")  # as they are where a check runs without isolation
    for file in channel, lifeline:
        os.set_inheritable(file, False)
    import_module("cloudpickle")
    program = Program(channel, lifeline, framework)
    program.rehearse()
    program.serve()
