"""The op at fault where vmap refuses the out-dim None for an output that nothing batched reaches.

A function may batch such an output by itself, as `x + zeros_like(y)` does, and the fallback and
many built-in rules batch all of an op's results. So only two kinds of op are at fault: one whose
result is batched though no argument is, and one whose own rule batches a result without need.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .._arrays.host import Host, Strided, is_inexact
from .._frameworks.calls import OpCall, recorder_of
from .._functions.applied import tensors_of
from .._functions.function import Function
from .._functions.levels import Level
from . import Blame, Texts
from .search import Fault, Search
from .steps import Step
from .trial import Difference, Trial, kept


def _scaled(trial: Trial, factor: float, *, batched: bool) -> list[Host]:
    """Its loop, with the batched floats or else the unbatched ones so many times as large."""
    inputs = [
        kept(Host.of(x.dtype, x.host.values * factor))
        if is_inexact(x.dtype) and bool(trial.axes(index)) == batched
        else x
        for index, x in enumerate(trial.inputs)
    ]
    if isinstance(loop := replace(trial, inputs=inputs).loop, Exception):
        raise loop
    return loop


def _is_unreached(same: Sequence[Host], changed: Host) -> bool:
    """It is alike in all lanes whatever the batched inputs, and changes with the others."""
    lanes = [Host(y.dtype, y.data[i, ...]) for y in same for i in range(len(y.data))]
    return (
        is_inexact(changed.dtype)
        and all(map(lanes[0].equals, lanes))
        and not changed.equals(same[0])
    )


class _ReachSearch(Search):
    def _difference(self, step: Step) -> Difference | None:
        if step.call.inside and step.depths:  # which is at fault if an op in it is
            inner = self.first_fault(self.record(step.inside()))
            return inner and inner.difference
        if step.depths != [0] or not any(rule.function for rule in step.call.rules):
            return None
        trial, (level,) = step.trial, step.trial.levels
        with suppress(Exception), trial.function.framework.fallback(enabled=False):
            in_front = replace(trial, levels=[level._replace(out_dims=())]).vmap()
            if isinstance(in_front, Exception) or len(in_front) < 2:
                return None
            loops = zip(*(_scaled(trial, factor, batched=True) for factor in (1, 0.3, 2.7)))
            unreached = map(_is_unreached, loops, _scaled(trial, 0.7, batched=False))
            out_dims = tuple(None if is_unreached else 0 for is_unreached in unreached)
            step.trial = replace(trial, levels=[level._replace(out_dims=out_dims)])
            if isinstance(step.trial.vmap(), Exception):
                return super()._difference(step)
        return None


def _batched_from_nothing(trial: Trial) -> OpCall | None:
    """The first op whose result is batched, in a trial that batches no input."""
    framework, found = trial.function.framework, list[OpCall]()

    def watch(call: OpCall, proceed: Callable[[], Any]) -> Any:
        result = proceed()
        if not found and any(peel(y, None).dims for y in tensors_of(framework, result)):
            if call.inside:
                with recorder_of(framework).recording(watch):
                    call.inside(*call.args)
            found.append(call)
        return result

    peel = recorder_of(framework).peel
    replace(trial, around_vmap=lambda: recorder_of(framework).recording(watch)).vmap()
    return found[0] if found else None


def _is_idle(levels: Sequence[Level]) -> bool:
    return all(dim is None for dim in levels[0].in_dims)


def is_overbatched(function: Function, inputs: Sequence[Strided], levels: Sequence[Level]) -> bool:
    """For a call that vmap has refused: whether some op is at fault."""
    if _is_idle(levels):
        return True
    search = _ReachSearch(lambda _: False, {"raises"}, shows_inputs=False)
    with function.framework.fallback(enabled=True):
        return bool(search.first_fault(search.record(Trial(function, inputs, levels))))


class ReachBlame(Blame):
    def search(self, on_step: Callable[[OpCall], None] = lambda _: None) -> Search:
        return _ReachSearch(self._owners.holds_own, {"raises"}, shows_inputs=False)

    def _of_difference(self) -> Texts:
        if _is_idle(self.case.levels) and (call := _batched_from_nothing(self._trial)):
            return self._named(Fault(call))
        return super()._of_difference()
