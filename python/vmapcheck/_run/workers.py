"""The workers of one run, as the caller sees them. worker.py lists what they say."""

from __future__ import annotations

import codecs
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from itertools import chain, repeat
from typing import Any

from .. import _engine
from .channel import is_readable
from .parcel import CannotSendError
from .process import IMPORT_SECONDS, Process, Source
from .trial import Trial

_SECONDS_BETWEEN_GLANCES = 0.05
# Before a new worker is started to help. Where workers are being kept, it will help again.
_SECONDS_ALONE = 0.1
_SECONDS_ALONE_IF_KEPT = 0.02
_SECONDS_TO_STOP = 0.05
# One that has served before, or is a fork of the caller, may be stuck where another would not be.
_MOST_SECONDS_IN_DOUBT = 10
_PIPE_BYTES = 1 << 16


class DeathError(Exception):
    """A worker has crashed or been stopped, where no case can be blamed for that."""

    def __init__(self, cause: str, *, was_stopped: bool) -> None:
        super().__init__(cause)
        self.was_stopped = was_stopped


class Workers:
    """It is to be closed."""

    def __init__(self, source: Source) -> None:
        self.keywords: Mapping[str, object] = {}  # for the engine
        # It is called once the first worker has its cases, and gives what others must reproduce.
        self.judge: Callable[[], Trial | None] | None = None
        self._expected: Trial | None = None
        self.has_records = self.has_lost_one = self.has_reused = False
        self.raised: BaseException | None = None
        self._source = source
        self._all: list[Process] = []
        self._idle: Process | None = None  # it has the parcel, but no slot yet
        self._fresh: Process | None = None
        self._began = math.inf
        self._speaking: dict[int, Process] = {}  # by its channel
        self._heard: dict[tuple[Process, str], Any] = {}
        self._unjudged: list[Trial] = []
        self._output, self._printer = os.pipe()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def _start(self) -> Process:
        try:
            worker = self._source.start(self._printer)
        except Exception as error:
            raise CannotSendError(f"no worker could be started: {error}") from error
        self._all.append(worker)
        self._speaking[worker.channel.fileno()] = worker
        self.has_reused |= worker.is_used
        return worker

    def _hear(self, worker: Process) -> None:
        try:
            (topic, value), _ = worker.channel.receive()
        except EOFError:
            del self._speaking[worker.channel.fileno()]
            return
        if topic == "unsent":
            raise CannotSendError(value)
        if topic == "raised":
            kind, message = value
            self.raised = kind.__new__(kind, message)  # some take several arguments
            raise self.raised
        if topic == "trial" and worker is not self._all[0]:
            self._unjudged.append(value)
        if topic == "imported":
            self._source.load(value)
        if topic == "served":  # what it says after that is for the next run
            del self._speaking[worker.channel.fileno()]
        self.has_records |= topic == "records"
        self._heard[worker, topic] = value

    def attend(self, seconds: float = 0) -> bool:
        """Hears all that has been said."""
        while set(ready := is_readable([self._output, *self._speaking], seconds)) - {self._output}:
            seconds = 0
            for file in self._speaking.keys() & ready:
                self._hear(self._speaking[file])
        while self._expected and self._unjudged:
            if not self._expected.agrees_with(self._unjudged.pop()):
                raise CannotSendError("one worker gives the example's result, and another does not")
        return bool(ready)

    def relay(self) -> None:
        text = self._decoder.decode(os.read(self._output, _PIPE_BYTES))
        print(text, end="", file=sys.stderr, flush=True)

    def _await(self, topic: str, limit: float) -> Any:
        """What the first worker says on it."""
        first, began = self._all[0], time.monotonic()
        if first.is_used or not first.parent:
            limit = min(limit, _MOST_SECONDS_IN_DOUBT)
        for seconds in chain([0.0], repeat(_SECONDS_BETWEEN_GLANCES)):
            if self.attend(seconds):
                self.relay()
            if (first, topic) in self._heard:
                break
            if first not in self._speaking.values():
                status, last_words = self.reap(first.pid)
                code = os.waitstatus_to_exitcode(status)
                killed = code < 0 and f"killed by signal {-code} ({signal.strsignal(-code)})"
                raise DeathError(last_words or killed or f"called exit({code})", was_stopped=False)
            if passed := _engine.limit_passed(first.pid, time.monotonic() - began, limit):
                raise DeathError(f"stopped at its {passed} limit", was_stopped=True)
        return self._heard[first, topic]

    def start_first(self) -> None:
        self._idle = self._start()
        try:
            self._await("opened", IMPORT_SECONDS)
        except DeathError as death:
            raise CannotSendError(f"a worker ended as it unpacked it: {death}") from death

    def await_trial(self, limit: float) -> Trial:
        trial: Trial = self._await("trial", limit)
        return trial

    def launch(self, shared: int, results: int, slot: int) -> int:
        """Slot 0 is filled at once. A new helper costs more than it saves in a short run."""
        self._began = min(self._began, time.monotonic())
        seconds_alone = _SECONDS_ALONE_IF_KEPT if self.has_reused else _SECONDS_ALONE
        is_early = time.monotonic() < self._began + seconds_alone
        if slot and not self._source.is_ready(only_warm=is_early):
            return 0
        worker, self._idle = self._idle or self._start(), None
        worker.channel.send((slot, self.keywords), shared, results)
        if judge := self.judge:
            self.judge, self._expected = None, judge()
        return worker.pid

    def launch_fresh(self, shared: int, results: int, slot: int) -> int:
        """One failure may take a dozen in turn, so each is ended before the next begins."""
        if self._fresh and self._fresh.pid:
            self.attend()
            self._speaking.pop(self._fresh.channel.fileno(), None)
            self._fresh.close()
        self._source.stop_reusing()
        pid, self._fresh = self.launch(shared, results, slot), self._all[-1]
        return pid

    def reap(self, pid: int) -> tuple[int, str]:
        self.attend()  # its last words may say that its end is no verdict
        (worker,) = (worker for worker in self._all if worker.pid == pid)
        self._speaking.pop(worker.channel.fileno(), None)
        status = worker.close(wait=True)
        if (worker, "served") not in self._heard:
            self.has_lost_one = True
            if worker.is_used:
                raise DeathError("an earlier check may have damaged it", was_stopped=False)
        return status, self._heard.get((worker, "lost"), "")

    def keep(self) -> None:
        """For later runs. One that is still at a case is not kept, since that may never end."""
        deadline = time.monotonic() + _SECONDS_TO_STOP

        def busy() -> list[Process]:
            return [w for w in self._speaking.values() if (w, "trial") in self._heard]

        while busy() and (seconds := deadline - time.monotonic()) > 0:
            if self.attend(seconds):
                self.relay()
        kept = [worker for worker in self._all if worker.pid and worker not in busy()]
        self._all = [worker for worker in self._all if worker not in kept]
        self._source.keep(kept)

    def close(self) -> None:
        for worker in self._all:
            worker.close()
        self._source.close()
        try:
            if is_readable([self._output]):
                self.relay()
        finally:
            os.close(self._output)
            os.close(self._printer)
