"""The op at fault in a derivative of vmap, or in a Jacobian.

No rule need give a wrong result there. So each op that a batch reaches in the function is
differentiated alone, in the way that the whole function was.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from itertools import islice

import numpy as np

from .._arrays.host import Host
from .._frameworks.base import Flat
from .._functions.derivatives import Derivative, Derived
from .._functions.example import describe_error, study
from .._functions.levels import Level
from .._script import Case
from . import Blame, Texts, _script_of, _traceback, known
from .search import Search
from .steps import Step, function_of
from .trial import Difference, Trial, difference_in, kept

_MOST_STEPS = 200  # of the framework's own ops
_MOST_COMPILED_STEPS = 40
_MOST_OUTPUTS = 3


class _DerivedTrial(Trial):
    def mapped(self, flat: Flat, levels: Sequence[Level]) -> Flat:
        assert self.function.under
        return self.function.under(levels)

    def run_loop(self, change: Callable[[Host], Host] = lambda x: x) -> list[Host] | Exception:
        """As the engine does, it gives each lane the sum of a gradient that they share."""
        if isinstance(loop := super().run_loop(change), Exception):
            return loop
        for i, leaf in enumerate(self.function.summed_like):
            depths = range(len(self.levels) * (leaf is not None))
            if shared := tuple(depth for depth in depths if depth not in self.axes(leaf or 0)):
                total = loop[i].values.sum(shared, keepdims=True)
                loop[i] = Host.of(loop[i].dtype, np.broadcast_to(total, loop[i].data.shape))
        return loop


def _with_vectors(trial: Trial, derived: Derived) -> _DerivedTrial:
    """The trial of an op, made into that of its derivative."""
    inputs, levels, rng = list(trial.inputs), trial.levels, np.random.default_rng(0)
    for layer in derived.primal, derived:
        for leaf in layer.vector_leaves if isinstance(layer, Derivative) else ():
            example = derived.examples[len(inputs)]
            shape = (*trial.sizes, *example.data.shape) if leaf is None else inputs[leaf].shape
            inputs.append(kept(Host.of(example.dtype, rng.uniform(-2, 2, shape).round(1))))
            dims = [0 if leaf is None else level.in_dims[leaf] for level in levels]
            levels = [x._replace(in_dims=(*x.in_dims, dim)) for x, dim in zip(levels, dims)]
    return _DerivedTrial(derived, inputs, levels, trial.is_traced)


class DerivedBlame(Blame):
    @property
    def _derived(self) -> Derived:
        assert isinstance(self.case.function, Derived)
        return self.case.function

    def _trials(self, step: Step) -> Iterator[Trial]:
        """With all the op's outputs used, and then with each alone."""
        trial, framework = step.trial, self._derived.framework
        lane = trial.function.placed(map(framework.from_host, trial.lane([0] * len(trial.levels))))
        example = list(map(framework.dress, lane, trial.function.args))
        op = function_of(step.applied, example, trial.function)
        outputs = op.inexact(op(*op.fresh_inputs())) if op.inexact(example) else []
        singles = [[index] for index in outputs[:_MOST_OUTPUTS] if len(outputs) > 1]
        for used in [outputs, *singles] if outputs else ():
            yield _with_vectors(trial, self._derived.of(op, used))

    def _alone(self, step: Step, search: Search) -> tuple[Trial, Difference] | None:
        with suppress(Exception):  # many an op has no derivative, or cannot be called by itself
            for trial in self._trials(step):
                found = None if isinstance(trial.loop, Exception) else difference_in(trial)
                if found and found.evidence.verdict in search.verdicts:
                    return trial, found
        return None

    def _fault(self, trial: Trial, search: Search) -> tuple[Step, Trial, Difference] | None:
        """The user's own ops come first. One made of others is at fault if none of those is."""
        steps = [x for x in search.record(trial).steps if x.depths and not x.call.backward]
        others = (step for step in steps if not search.holds_own(step.call))
        most = _MOST_COMPILED_STEPS if trial.function.framework.compiler else _MOST_STEPS
        for step in *(x for x in steps if search.holds_own(x.call)), *islice(others, most):
            if found := self._alone(step, search):
                inner = self._fault(step.inside(), search) if step.call.inside else None
                return inner or (step, *found)
        return None

    def _case_of(self, trial: Trial, found: Difference) -> Case:
        alone = replace(self.case, function=trial.function, behaviour=study(trial.function))
        alone = replace(alone, inputs=trial.batched(), keeps_strides=False, levels=trial.levels)
        return replace(alone, evidence=found.evidence)

    def _of_difference(self) -> Texts:
        whole, origin = self._trial, self._derived.origin
        error = _DerivedTrial(**{x.name: getattr(whole, x.name) for x in fields(whole)}).vmap()
        texts = {}
        if isinstance(error, Exception):
            # The gradient of each input has a formula of its own, and may fail in its own way.
            cause = "".join(filter(str.isalpha, describe_error(error)))
            texts = {"traceback": _traceback(error), "cause": cause}
        if not (fault := self._fault(whole.of_first_inputs(origin), self.search())):
            return texts | self._unnamed()
        step, trial, found = fault
        alone = self._case_of(trial, found)
        if not found.evidence.message or found.evidence.message != self.case.evidence.message:
            texts["alone"] = found.words
        texts |= self._owners.naming(step.call) | known.like([step.call], alone)
        return texts | _script_of([alone, self.case])
