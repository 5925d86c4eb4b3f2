"""Finding the op at which the loop and vmap part.

The function runs under vmap, and each op is then tried alone on the very arguments that its rule
got. So no difference is inherited from an earlier op, and no rounding adds up.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .._frameworks.calls import OpCall
from .._functions.applied import tensors_of
from .steps import Recording, Step, mended_within
from .trial import Difference, Trial, difference_in

_MOST_STEPS = 3000
_MOST_COMPILED_STEPS = 200
_MOST_PLAIN_CALLS = 20_000  # of ops; the user's own get as many again
_MOST_MENDED = 8
_DERAILING = ("raises", "shape", "dtype")


class Fault(NamedTuple):
    call: OpCall
    step: Step | None = None  # these two, if it fails alone
    difference: Difference | None = None


def _cost(trial: Trial) -> int:
    """In plain calls."""
    if not trial.is_compiled:
        return math.prod(trial.sizes)
    return _MOST_PLAIN_CALLS // (4 if trial.function.framework.compiles_slowly else 40)


def _needs_context(step: Step) -> bool:
    """For an op that has returned on this batch and yet raises alone, as `requires_grad_` does."""
    trial = step.trial
    if step.has_raised or step.is_deferred or step.call.backward or step.whole.is_traced:
        return False
    if trial.is_compiled or None in trial.levels[0].out_dims:  # as it was not, when it returned
        return False
    return not trial.is_empty or isinstance(trial.filled().vmap(), Exception)


@dataclass
class Search:
    holds_own: Callable[[OpCall], bool]
    verdicts: Container[str]  # the differences that count
    shows_inputs: bool
    on_step: Callable[[OpCall], None] = lambda call: None  # before an op is run under vmap
    has_passed_over_own: bool = False  # a rule of the user's may not have been tried
    _found_count: int = 0
    _calls_made: dict[bool, int] = field(default_factory=lambda: {False: 0, True: 0})

    def _difference(self, step: Step) -> Difference | None:
        is_own = self.holds_own(step.call)
        if not step.depths:
            return None
        if self._calls_made[is_own] > _MOST_PLAIN_CALLS:
            self.has_passed_over_own |= is_own
            return None
        if not (step.result is None or tensors_of(step.applied.framework, step.result)):
            return None  # such as `x.dim()`
        self.on_step(step.call)
        try:
            if self.shows_inputs:
                step.trial = replace(step.trial, shows_inputs=True)
            if step.trial.is_compiled and step.trial.shows_inputs:
                return None
            self._calls_made[is_own] += _cost(step.trial)
            found = difference_in(step.trial)
            if found and found.evidence.message and _needs_context(step):
                return None
        except Exception:  # noqa: BLE001 - some tensors cannot be read, such as sparse ones
            self.has_passed_over_own |= is_own
            return None
        found = found if found and found.evidence.verdict in self.verdicts else None
        self._found_count += bool(found)
        return found

    def _own_fault_in(self, step: Step) -> Fault | None:
        if not (step.depths and self.holds_own(step.call)):
            return None
        if step.call.inside:
            count, inner = self._found_count, self.own_fault(step.inside())
            if inner or self._found_count > count:  # then the op around is not at fault
                return inner
        fault = self._fault_in(step, own_only=True)
        return fault if fault and self.holds_own(fault.call) else None

    def _fault_in(self, step: Step, *, own_only: bool = False) -> Fault | None:
        """An op that is made of others is at fault only if none of those is."""
        if not (found := self._difference(step)):
            return None
        inner = None
        if step.call.inside:
            inner = self.first_fault(self.record(step.inside()))
        elif step.call.rules and not step.is_deferred and (met := self._faults_met_by(step)):
            own = next(filter(None, map(self._own_fault_in, met)), None)
            return own if own or own_only else self._fault_in(met[0])
        return inner or Fault(step.call, step, found)

    def _faults_met_by(self, step: Step) -> list[Step]:
        """A rule meets other rules if it calls vmap, or has one around it.

        These are the steps of it that fail alone, provided that it is right once they are mended.
        """
        if step.trial.is_compiled:
            return []
        trial = replace(step.trial, is_traced=False)
        recording = self.record(trial, enters=lambda call: call.op == step.call.op)
        faulty = list(filter(self._difference, recording.steps))
        if not faulty or not all(x.can_be_mended for x in faulty) or not difference_in(trial):
            return []
        return [] if difference_in(mended_within(recording, faulty)) else faulty

    def record(
        self,
        trial: Trial,
        mended: dict[int, Step] | None = None,
        enters: Callable[[OpCall], bool] | None = None,
    ) -> Recording:
        most = _MOST_COMPILED_STEPS if trial.function.framework.compiler else _MOST_STEPS
        return Recording(trial, most, self.on_step, mended or {}, enters).run()

    def first_fault(self, recording: Recording) -> Fault | None:
        return next(filter(None, map(self._fault_in, recording.steps)), None)

    def _recordings(self, trial: Trial) -> Iterator[Recording]:
        """An op that raises, or gives a wrong shape, hides those after it until it is mended."""
        mended: dict[int, Step] = {}
        for _ in range(_MOST_MENDED):
            yield (recording := self.record(trial, mended))
            later = list(enumerate(recording.steps))[max(mended, default=-1) + 1 :]
            for number, step in later if recording.error else ():
                if self._derails(step):
                    mended[number] = step
                    break
            else:
                break
        # An op that the loop rejects too is the end of the function.
        last = recording.steps[-1] if recording.error and recording.steps else None
        self.has_passed_over_own |= bool(last and self._difference(last))

    def _derails(self, step: Step) -> bool:
        step = replace(step, whole=step.whole.filled())
        found = self._difference(step)
        return bool(found and found.evidence.verdict in _DERAILING and step.can_be_mended)

    def own_fault(self, trial: Trial) -> Fault | None:
        """The first in one of the user's own rules, whatever has gone wrong before it."""
        for recording in self._recordings(trial):
            for step in recording.steps[max(recording.mended, default=-1) + 1 :]:
                if fault := self._own_fault_in(step):
                    return fault
        return None
