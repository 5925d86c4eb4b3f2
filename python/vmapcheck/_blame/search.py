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
from .steps import Recording, Step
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


def _needs_context(trial: Trial) -> bool:
    """For an op that has returned on this batch and yet raises alone, as `requires_grad_` does."""
    return not trial.is_empty or isinstance(trial.filled().vmap(), Exception)


@dataclass
class Search:
    holds_own: Callable[[OpCall], bool]
    verdicts: Container[str]  # the differences that count
    shows_inputs: bool
    on_step: Callable[[OpCall], None] = lambda call: None  # before an op is run under vmap
    has_passed_over_own: bool = False  # a rule of the user's may not have been tried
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
            self._calls_made[is_own] += math.prod(step.trial.sizes)
            found = difference_in(step.trial)
            if (
                found
                and found.evidence.message
                and step.has_returned
                and _needs_context(step.trial)
            ):
                return None
        except Exception:  # noqa: BLE001 - some tensors cannot be read, such as sparse ones
            self.has_passed_over_own |= is_own
            return None
        return found if found and found.evidence.verdict in self.verdicts else None

    def _fault_in(self, step: Step, *, own: bool) -> Fault | None:
        """An op that is made of others is at fault only if none of those is."""
        found = self._difference(step)
        if step.call.inside and step.depths and (found or own):
            if own and (inner := self.own_fault(step.inside())):
                return inner
            if found and (inner := self.first_fault(self.record(step.inside()))):
                return inner
        return found and Fault(step.call, step, found)

    def record(self, trial: Trial, mended: dict[int, Step] | None = None) -> Recording:
        most = _MOST_COMPILED_STEPS if trial.function.framework.compiler else _MOST_STEPS
        return Recording(trial, most, self.on_step, mended or {}).run()

    def first_fault(self, recording: Recording) -> Fault | None:
        faults = (self._fault_in(step, own=False) for step in recording.steps)
        return next(filter(None, faults), None)

    def _recordings(self, trial: Trial) -> Iterator[Recording]:
        """An op that raises, or gives a wrong shape, hides those after it until it is mended."""
        mended: dict[int, Step] = {}
        for _ in range(_MOST_MENDED):
            yield (recording := self.record(trial, mended))
            later = list(enumerate(recording.steps))[max(mended, default=-1) + 1 :]
            for number, step in later if recording.error else ():
                if self._derails(step, len(trial.levels)):
                    mended[number] = step
                    break
            else:
                break
        # An op that the loop rejects too is the end of the function.
        last = recording.steps[-1] if recording.error and recording.steps else None
        self.has_passed_over_own |= bool(last and self._difference(last))

    def _derails(self, step: Step, level_count: int) -> bool:
        step = replace(step, whole=step.whole.filled())
        found = self._difference(step)
        if not found or found.evidence.verdict not in _DERAILING or step.call.backward:
            return False
        can_stand_in = step.depths[-1] < level_count and not step.trial.shows_inputs
        return can_stand_in and not isinstance(step.trial.loop, Exception)

    def own_fault(self, trial: Trial) -> Fault | None:
        """The first in one of the user's own rules, whatever has gone wrong before it."""
        for recording in self._recordings(trial):
            for step in recording.steps[max(recording.mended, default=-1) + 1 :]:
                fault = self.holds_own(step.call) and self._fault_in(step, own=True)
                if fault and self.holds_own(fault.call):
                    return fault
        return None
