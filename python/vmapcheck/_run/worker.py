"""A worker's part in one run: it opens a parcel, tries the example, and serves the engine.

It tells the caller what it finds as pairs of a topic and a value:

    opened    None
    trial     the `Trial` of the example
    imported  the installed modules that it has had to import
    records   None, if the calls leave a record that the caller would want to read
    unsent    what the function has turned out to lack
    raised    the class and message of an exception that is no verdict
    lost      the error after which its device can be used no more
    served    None, once there are no cases left for it
    clean     None, if it then holds nothing of the run, and can take another
"""

from __future__ import annotations

import gc
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NoReturn, cast

from .. import _engine
from .._frameworks.tensors import DeviceLostError
from .._functions.example import describe_error
from .._functions.sample import Sample
from .._objects.origin import is_installed, is_platform
from .._objects.snapshot import Snapshot
from .calling import for_c
from .channel import Channel
from .parcel import CannotSendError
from .process import Process, Source, fork_for, print_to
from .subject import Subject
from .trial import Trial

# It is sent to each worker, which must get the same subjects from it.
SubjectMaker = Callable[[], Sequence[Subject]]
# As `Parcel.open`. It gives a `SubjectMaker`, and the sample of a user's function or None.
Opener = Callable[[ExitStack, Callable[[Exception], NoReturn]], Any]


class _Reporter:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._module_count = len(sys.modules)
        self.has_thawed = False
        self._has_records: Callable[[], bool] | None = None

    def tell(self, topic: str, value: object = None) -> None:
        self._channel.send((topic, value))

    def end_on(self, error: BaseException) -> NoReturn:
        """At once, or the function might catch it, or the engine take it for a verdict."""
        if isinstance(error, SystemExit):
            os._exit(error.code if isinstance(error.code, int) else 1)
        if isinstance(error, DeviceLostError):
            self.tell("lost", for_c(str(error).strip().partition("\n")[0]))
        elif isinstance(error, CannotSendError):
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
            self.tell("imported", [name for name in new if is_platform(name) or is_installed(name)])
        if self._has_records and self._has_records():
            self._has_records = None
            self.tell("records")


class _Watched:
    """A subject that has all reported before its results are in, when its worker may be killed."""

    def __init__(self, subject: Subject, reporter: _Reporter, *, is_survey: bool) -> None:
        self._subject, self._reporter, self._is_survey = subject, reporter, is_survey

    def __getattr__(self, name: str) -> object:
        method = getattr(self._subject, name)

        def call(*args: object) -> object:
            try:
                if name == "notes":  # the engine asks for them last
                    self._reporter.catch_up()
                if name == "attach":  # blame looks for rules among the objects that are not frozen
                    gc.unfreeze()
                    self._reporter.has_thawed = True
                try:
                    return method(*args)
                finally:  # or the next case would pay for what this one has done
                    self._subject.framework.require_device()
            except BaseException as error:
                is_fatal = isinstance(error, CannotSendError) or not isinstance(error, Exception)
                if self._is_survey and not is_fatal:  # the engine reports it, and goes on
                    raise
                self._reporter.end_on(error)

        setattr(self, name, call)
        return call


def _open(parcel: Opener, stack: ExitStack, reporter: _Reporter) -> Any:
    try:
        make_subjects, sample = parcel(stack, reporter.end_on)
        return make_subjects(), sample
    except CannotSendError:
        raise
    except BaseException as error:
        raise CannotSendError(describe_error(error)) from error


def _serve(parcel: Opener, channel: Channel, stack: ExitStack, reporter: _Reporter) -> None:
    subjects, sample = _open(parcel, stack, reporter)
    reporter.tell("opened")
    if sample:
        # Its modules stay, and no baseline sees into their tensors.
        stack.callback(Snapshot(sample.function.framework, [sample.function.fn]).restore)
        trial = Trial.of(sample.function, BaseException)
        sample.function.framework.require_device()
        reporter.catch_up()
        reporter.tell("trial", trial)
        reporter.watch_for_records(sample)
    (slot, keywords), (shared, results) = channel.receive()
    watch = partial(_Watched, reporter=reporter, is_survey=keywords["survey"])
    watched = [cast("_engine.Subject", watch(subject)) for subject in subjects]
    if status := _engine.serve(watched, shared, results, slot, **keywords):
        os._exit(status)
    reporter.tell("served")
    os.close(shared)
    os.close(results)


def work(parcel: Opener, channel: Channel) -> None:
    """It returns only if all has gone well, and leaves no garbage to be counted in a later run."""
    reporter = _Reporter(channel)
    try:
        with warnings.catch_warnings(), ExitStack() as stack:
            _serve(parcel, channel, stack, reporter)
    except BaseException as error:  # noqa: BLE001
        reporter.end_on(error)
    has_thawed = reporter.has_thawed
    del reporter
    gc.collect(1 if has_thawed else 2)
    if has_thawed:
        gc.freeze()


class Forks(Source):
    """Of workers that are forks of this process, and so need to be sent nothing."""

    def __init__(self, make_subjects: SubjectMaker, sample: Sample) -> None:
        self._make_subjects, self._sample = make_subjects, sample

    def _work(self, output: int, channel: int) -> None:
        print_to(output)
        self._sample.function.framework.after_fork()
        work(lambda *_: (self._make_subjects, self._sample), Channel(channel))

    def start(self, output: int) -> Process:
        return Process(partial(fork_for, partial(self._work, output)))
