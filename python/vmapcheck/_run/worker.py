"""A worker's life: it opens a parcel, tries the example, and serves the engine.

It tells the caller what it finds as pairs of a topic and a value:

    opened    None
    trial     the `Trial` of the example
    imported  the modules of the platform that it has had to import
    records   None, if the calls leave a record that the caller would want to read
    unsent    what the function has turned out to lack
    raised    the class and message of an exception that is no verdict
"""

from __future__ import annotations

import gc
import io
import logging
import os
import resource
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NoReturn, cast

from .. import _engine
from .._functions.example import describe_error
from .._functions.sample import Sample
from .._objects.origin import is_platform
from .._objects.snapshot import Snapshot
from .channel import Channel
from .parcel import CannotSendError, Parcel
from .subject import Subject
from .trial import Trial

# It is sent to each worker, which must get the same subjects from it.
SubjectMaker = Callable[[], Sequence[Subject]]


class _Reporter:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._module_count = len(sys.modules)
        self._has_records: Callable[[], bool] | None = None

    def tell(self, topic: str, value: object = None) -> None:
        self._channel.send((topic, value))

    def end_on(self, error: BaseException) -> NoReturn:
        """At once, or the function might catch it, or the engine take it for a verdict."""
        if isinstance(error, SystemExit):
            os._exit(error.code if isinstance(error.code, int) else 1)
        if isinstance(error, CannotSendError):
            self.tell("unsent", error.cause)
        else:
            kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
            self.tell("raised", (kind, str(error)))
        os._exit(1)

    def watch_for_records(self, sample: Sample) -> None:
        function = sample.function
        options = Snapshot(function.framework, [sample.compare, sample.domains, function.batching])
        self._has_records = lambda: function.has_records() or options.has_changed()

    def catch_up(self) -> None:
        if len(sys.modules) > self._module_count:
            new, self._module_count = list(sys.modules)[self._module_count :], len(sys.modules)
            self.tell("imported", list(filter(is_platform, new)))
        if self._has_records and self._has_records():
            self._has_records = None
            self.tell("records")


class _Watched:
    """A subject that has all reported before its results are in, when its worker is killed."""

    def __init__(self, subject: Subject, reporter: _Reporter) -> None:
        self._subject, self._reporter = subject, reporter

    def __getattr__(self, name: str) -> object:
        method = getattr(self._subject, name)

        def call(*args: object) -> object:
            try:
                if name == "notes":  # the engine asks for them last
                    self._reporter.catch_up()
                if name == "attach":  # blame looks for rules among the objects that are not frozen
                    gc.unfreeze()
                return method(*args)
            except BaseException as error:  # noqa: BLE001
                self._reporter.end_on(error)

        setattr(self, name, call)
        return call


def _print_to(output: int) -> None:
    for stream in sys.stdout, sys.stderr:
        cast("io.TextIOWrapper", stream).reconfigure(encoding="utf-8", errors="backslashreplace")
        os.dup2(output, stream.fileno())


def _open(parcel: Parcel, contexts: ExitStack, reporter: _Reporter) -> Any:
    try:
        make_subjects, sample = parcel.open(contexts, reporter.end_on)
        return make_subjects(), sample
    except CannotSendError:
        raise
    except BaseException as error:
        raise CannotSendError(describe_error(error)) from error


def work(parcel: Parcel, channel: Channel, output: int) -> None:
    """The parcel has a `SubjectMaker`, and the sample of a user's function or None."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash is a verdict here
    _print_to(output)
    # JAX logs each error of a callback in full, and many cases are meant to be rejected.
    logging.getLogger("jax._src.callback").disabled = True
    reporter = _Reporter(channel)
    contexts = ExitStack()  # they last as long as the worker
    try:
        subjects, sample = _open(parcel, contexts, reporter)
        reporter.tell("opened")
        if sample:
            trial = Trial.of(sample.function, BaseException)
            reporter.catch_up()
            reporter.tell("trial", trial)
        (slot, keywords), (shared, results) = channel.receive()
        if sample:
            reporter.watch_for_records(sample)
        watched = [cast("_engine.Subject", _Watched(subject, reporter)) for subject in subjects]
        _engine.serve(watched, shared, results, slot, **keywords)
    except BaseException as error:  # noqa: BLE001
        reporter.end_on(error)
