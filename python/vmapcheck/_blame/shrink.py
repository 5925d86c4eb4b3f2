"""Making an op's failing call small."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from .._arrays.host import Host, is_inexact
from .._frameworks.calls import recorder_of
from .._functions.example import UnverifiableError, study
from .._objects.tree import Tree
from .._script import Case, Evidence
from .steps import function_of
from .trial import Difference, Trial, difference_in, kept

_MOST_ATTEMPTS = 80
_MOST_COMPILED_ATTEMPTS = 12
_FEW = 12  # elements in a lane, which are not worth making fewer
# These read out of bounds, with no error, if their arguments do not fit together.
_TRUSTS_SHAPES = re.compile(r"[.:](_[a-z]|lstm|gru|rnn)")


def _lane_axes(trial: Trial) -> list[tuple[int, int, int]]:
    return [
        (index, axis, extent)
        for index, array in enumerate(trial.inputs)
        for axis, extent in enumerate(array.shape)
        if axis not in trial.axes(index).values()
    ]


def _resized(trial: Trial, extents: dict[tuple[int, int], int]) -> Trial:
    def cut(index: int, host: Host) -> Host:
        subscript = (slice(extents.get((index, axis))) for axis in range(host.data.ndim))
        return Host(host.dtype, host.data[(*subscript, ...)].copy())

    return replace(trial, inputs=[kept(cut(i, x.host)) for i, x in enumerate(trial.inputs)])


def _with_sizes(trial: Trial, old: int, new: int) -> Trial:
    """An extent may be among the op's other arguments too, as in the shape given to `reshape`."""
    applied = trial.applied
    tree = Tree.of((applied.call.args, applied.call.kwargs), lambda _: None)
    args, kwargs = tree.map(lambda x: new if type(x.value) is int and x.value == old else x.value)
    applied = replace(applied, call=replace(applied.call, args=args, kwargs=kwargs))
    return replace(trial, function=function_of(applied, trial.function.args, trial.function))


def _smaller(trial: Trial) -> Iterator[Trial]:
    """Axes of one extent must often stay equal, and some must stay in proportion."""
    axes, call = _lane_axes(trial), trial.applied.call
    extents = {extent for *_, extent in axes if extent > 1}
    if [extent for *_, extent in axes].count(2) == 1:  # the engine has shrunk it by itself
        extents.remove(2)
    even = {n for n in extents if all(d % 2 == 0 and d > 2 for d in extents if n % d == 0)}
    if even:
        yield _resized(trial, {(i, axis): n // 2 for i, axis, n in axes if n in even})
    if _TRUSTS_SHAPES.search(call.op):
        return
    for old in sorted(extents, reverse=True):
        for new in sorted({2, 3, 4, old // 4, old // 2} & {*range(2, old)}):
            alike = _resized(trial, {(i, axis): new for i, axis, n in axes if n == old})
            yield alike
            if old > 4:
                yield _with_sizes(alike, old, new)
    if not call.rules:  # a kernel of the user's may not check that its arguments fit together
        yield from (_resized(trial, {(i, axis): 2}) for i, axis, n in axes if n > 2)


def _rounded(trial: Trial) -> Trial:
    def rounded(host: Host) -> Host:
        return Host.of(host.dtype, np.round(host.values, 2)) if is_inexact(host.dtype) else host

    return replace(trial, inputs=[kept(rounded(array.host)) for array in trial.inputs])


def _kind(difference: Difference | None) -> object:
    """An error must keep its words, but not its numbers."""
    return difference and (
        difference.evidence.verdict,
        difference.evidence.message.translate(None, b"0123456789"),
    )


def shrink(trial: Trial, difference: Difference) -> tuple[Trial, Difference]:
    framework, applied = trial.function.framework, trial.applied
    attempts = _MOST_COMPILED_ATTEMPTS if framework.compiler else _MOST_ATTEMPTS

    def adopt(candidate: Trial) -> bool:
        nonlocal trial, difference, attempts
        attempts -= 1
        is_hopeless = isinstance(candidate.loop, Exception) != isinstance(trial.loop, Exception)
        if is_hopeless or _kind(found := difference_in(candidate)) != _kind(difference):
            return False
        trial, difference = candidate, found or difference
        return True

    if trial.is_traced:
        adopt(replace(trial, is_traced=False))
    if (written := recorder_of(framework).as_written(applied.call)) is not applied.call:
        function = function_of(replace(applied, call=written), trial.function.args, trial.function)
        adopt(replace(trial, function=function))
    if trial.is_compiled or trial.levels[0].sharing:
        return trial, difference
    # An index may be out of a smaller range, and a rounded matrix may be singular.
    may_index = not all(is_inexact(x.dtype) for x in trial.inputs)
    if not (may_index and framework.aborts_on_bad_indices) and "as_strided" not in applied.call.op:
        while any(x.data.size > _FEW for x in trial.lane([0] * len(trial.levels))):
            if not any(map(adopt, islice(_smaller(trial), max(attempts, 0)))):
                break
    if not framework.aborts_on_bad_values:
        adopt(_rounded(trial))
    return trial, difference


def case_of(trial: Trial, evidence: Evidence, whole: Case) -> Case:
    """What the script of the op alone is written from."""
    framework = trial.function.framework
    lane = trial.function.placed(map(framework.from_host, trial.lane([0] * len(trial.levels))))
    example = list(map(framework.dress, lane, trial.function.args))
    function = function_of(trial.applied, example, trial.function)
    try:
        behaviour = study(function)
    except UnverifiableError:  # the loop rejects this lane, so any result will do
        behaviour = replace(whole.behaviour, written=frozenset(), result=framework.tree(example[0]))
    if (index := evidence.output - len(function.tensors_in(behaviour.result))) >= 0:
        verdict = "values" if index in behaviour.written else "overwrite"
        evidence = evidence._replace(verdict=verdict, output=-1, input=index)
    alone = replace(whole, function=function, behaviour=behaviour, compare=None, evidence=evidence)
    alone = replace(alone, is_traced=trial.is_traced)
    return replace(alone, inputs=trial.batched(), keeps_strides=False, levels=trial.levels)
