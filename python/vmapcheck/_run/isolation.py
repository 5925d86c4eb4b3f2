"""Checking a user's function in workers, or as safely as can be without them."""

from __future__ import annotations

import os
import time
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NoReturn

from .. import _engine
from .._functions.example import UnverifiableError
from .._functions.function import Function
from .._functions.sample import Sample
from . import pool, process
from .parcel import CannotSendError, Parcel
from .pool import Templates
from .process import Source
from .runner import Findings, Settings, run, run_in
from .subject import Subject
from .trial import Trial
from .worker import Forks, SubjectMaker
from .workers import DeathError, Workers

# Their values and sizes are known to end or hang a process, even without vmap.
_HAZARDS = frozenset(
    {"empty_batch", "poison", "bad_indices", "masking", "extremes", "singular", "mixtures"}
)
_RAN_HERE = "it ran in this process, since a worker could not take it: {}"
_MOST_WORKERS_ON_SUBJECT = 4  # as claim.h has it
_MOST_AT_ONCE = 3  # of subjects; the derivatives after those are brief
_LARGE_PARCEL_BYTES = 32 << 20
# A first call may import and compile much, so the example gets this on top of any `timeout`.
_SECONDS_FOR_FIRST_CALL = 10
_DEFAULT_SECONDS_FOR_EXAMPLE = 40
_RAN_IN_FORKS = "it ran in forks of the caller, with one thread each, since a new process lacks {}"

# For the registrations that a function uses, what a worker has turned out to lack of them.
_only_in_forks: dict[frozenset[str], str] = {}


class _DoubtError(Exception):
    """Something has gone wrong in a worker that an earlier check may have damaged."""


def _has_overrun(findings: Findings) -> bool:
    failures = findings.summary["failures"] + findings.summary["expected_failures"]
    return any("overrun" in failure["kinds"] for failure in failures)


def _worker_count(subjects: int, size: int) -> int:
    """pytest-xdist fills the cores already, and each worker needs memory for its own cases."""
    if "PYTEST_XDIST_WORKER" in os.environ or size > _LARGE_PARCEL_BYTES:
        return 1
    return min(_engine.usable_cores(), _MOST_WORKERS_ON_SUBJECT * min(subjects, _MOST_AT_ONCE))


def _estimated_timeout(trial: Trial) -> float:
    """For a plain call. The trial was a first call, so its time includes any compilation."""
    return round(5 + 5 * trial.seconds)


def _unverifiable(function: Function, settings: Settings, problem: UnverifiableError) -> Findings:
    def refuse() -> NoReturn:
        raise problem

    return run(lambda: [Subject(function.name, function.framework, refuse)], settings)


def _run_guarded(make_subjects: SubjectMaker, settings: Settings, cause: str) -> Findings:
    subjects = make_subjects()
    # Elements that overlap make a matrix singular.
    hazards = _HAZARDS | ({"layouts"} if subjects[0].framework.aborts_on_bad_values else set())
    findings = run(lambda: subjects, replace(settings, left_out=settings.left_out | hazards))
    reason = "they could end or hang this process"
    findings.summary["why_left_out"] |= dict.fromkeys(sorted(hazards), reason)
    advice = "isolate=False tries here what that left out"
    return findings.with_note(f"{_RAN_HERE.format(cause)}. {advice}")


class _Isolation:
    def __init__(
        self, make_subjects: SubjectMaker, sample: Sample, settings: Settings, *, insists: bool
    ) -> None:
        self._make_subjects, self._sample, self._settings = make_subjects, sample, settings
        self._insists = insists  # that nothing but the example may run in this process
        self._subjects = list(make_subjects())
        self._forks = Forks(make_subjects, sample)

    def _survives_in_a_fork(self) -> bool:
        """A function that holds an address as a number crashes anywhere else."""
        with suppress(DeathError, CannotSendError), closing(Workers(self._forks)) as workers:
            workers.start_first()
            return bool(workers.await_trial(_SECONDS_FOR_FIRST_CALL))
        return False

    def _after_death_on_example(self, death: DeathError) -> Findings:
        function = self._sample.function
        may_fork = not (self._insists or death.was_stopped or function.framework.is_on_gpu)
        if may_fork and self._survives_in_a_fork():
            raise CannotSendError(f"the example ends a worker: {death}")
        reason = f"it does not return from the example itself, without vmap: {death}"
        reason += "; `timeout` allows more time" * ("time" in str(death))
        return _unverifiable(function, self._settings, UnverifiableError(reason, "crash"))

    def _require_trust(self, trial: Trial) -> Trial | None:
        """Gives what any other worker must reproduce, unless the function is not repeatable."""
        function = self._sample.function
        own = Trial.of(function)
        if own.agrees_with(trial):
            return own
        if not trial.error and not own.agrees_with(Trial.of(function)):
            return None
        cause = f"fails there with {trial.error}" if trial.error else "gives another result there"
        raise CannotSendError(f"the example {cause}")

    def _keep_records(self, findings: Findings, workers: Workers) -> Findings:
        """A test may read a list of the calls afterwards. Workers have shown that they are safe."""
        if self._insists or not workers.has_records:
            return findings
        if workers.has_lost_one:
            return findings.with_note(
                "its record of the calls was kept in the workers, and is lost"
            )
        run(self._make_subjects, self._settings)
        return findings.with_note(
            "it keeps a record of its calls, so they were made again in this process; "
            "isolate=True or isolate=False makes them once"
        )

    def _run_cases(self, workers: Workers, count: int) -> Findings:
        settings = self._settings
        asked = time.monotonic()
        workers.start_first()
        # A cold start is no part of the check, and must not use up its time.
        settings = replace(settings, began=settings.began + time.monotonic() - asked)
        limit = _SECONDS_FOR_FIRST_CALL + (settings.timeout or _DEFAULT_SECONDS_FOR_EXAMPLE)
        trial = workers.await_trial(limit)
        workers.judge = partial(self._require_trust, trial)
        if settings.timeout is None:
            settings = replace(settings, timeout=_estimated_timeout(trial), is_estimate=True)
        return run_in(workers, self._subjects, replace(settings, workers=count))

    def _run_in(self, source: Source, count: int) -> Findings:
        workers = Workers(source)
        try:
            with closing(workers):
                findings = self._run_cases(workers, count)
                if not (workers.has_lost_one or _has_overrun(findings)):
                    workers.keep()
        except BaseException as error:
            is_workers = error is workers.raised or isinstance(error, (DeathError, CannotSendError))
            if is_workers and workers.has_reused:
                raise _DoubtError from None
            # Only here can the user's own exception be raised, with its class and traceback.
            if error is workers.raised and not (self._insists or workers.has_lost_one):
                _run_guarded(self._make_subjects, self._settings, "")
            raise
        return self._keep_records(findings, workers)

    def _run_sent(self, parcel: Parcel, count: int) -> Findings:
        with suppress(_DoubtError):
            return self._run_in(Templates(parcel, reuses=True), count)
        return self._run_in(Templates(parcel), count)

    def _run_in_forks(self, unsent: str, count: int) -> Findings:
        try:
            return self._run_in(self._forks, count).with_note(_RAN_IN_FORKS.format(unsent))
        except DeathError as death:
            if death.was_stopped:  # it may be waiting for a thread that the fork has left behind
                raise CannotSendError(unsent) from None
            raise

    def _run_anywhere(self) -> Findings:
        framework = self._sample.function.framework
        pool.warm_up(framework.name)
        parcel = Parcel(framework, (self._make_subjects, self._sample))
        # Processes take turns on a GPU, and each would hold half a gigabyte of its memory.
        count = 1 if framework.is_on_gpu else _worker_count(len(self._subjects), parcel.size)
        if framework.is_on_gpu:  # which a fork cannot use
            return self._run_sent(parcel, count)
        if not (unsent := _only_in_forks.get(parcel.registrations)):
            try:
                return self._run_sent(parcel, count)
            except CannotSendError as error:
                unsent = framework.unsent(error.cause) or error.cause
            if not framework.is_kept_by_fork(unsent):
                raise CannotSendError(unsent)
            if parcel.registrations:
                _only_in_forks[parcel.registrations] = unsent
        return self._run_in_forks(unsent, count)

    def run(self) -> Findings:
        try:
            return self._run_anywhere()
        except DeathError as death:
            return self._after_death_on_example(death)


def run_check(
    make_subjects: SubjectMaker, sample: Sample, settings: Settings, *, isolate: bool | None
) -> Findings:
    if isolate not in (None, True, False):
        raise TypeError(f"isolate is True, False or None, not {isolate!r}")
    if isolate is not None and not isolate:
        return run(make_subjects, settings)
    if process.is_isolated:  # as when a module that a worker imports makes a check
        return _run_guarded(make_subjects, settings, "this is a worker already")
    try:
        return _Isolation(make_subjects, sample, settings, insists=bool(isolate)).run()
    except CannotSendError as error:
        if isolate:
            raise
        cause = error.cause
    if sample.is_strict:  # which asks for every difference
        return run(make_subjects, settings).with_note(_RAN_HERE.format(cause))
    return _run_guarded(make_subjects, settings, cause)
