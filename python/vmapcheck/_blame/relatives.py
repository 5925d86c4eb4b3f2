"""Cases like a failing one, which the engine would count as having its cause.

It shows only the smallest. If someone else's op is at fault there, it could still be that one of
the user's own rules is wrong when another input is the odd one, or with other in-dims.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from .._arrays.host import Host, is_inexact
from .._frameworks.base import InDims
from .._functions.levels import Level
from .._functions.modes import Mode
from .._functions.sample import Sample
from .trial import Trial, kept

_MOST_INPUTS = 6
_MOST_OTHERS = 32  # relatives with other in-dims than 0 for every input
_MOST_COMPILED_OTHERS = 12
_PICKS = 200  # of in-dims at random, which is enough to find them all where they are few


def _in_dims(sample: Sample) -> list[InDims]:
    """The plainest come first: all inputs at one position, and then each alone."""
    ranks, every = [x.data.ndim for x in sample.function.examples], sample.batchable
    last, pick = max(ranks, default=0), random.Random(0).choice
    choices: list[dict[int, int | None]] = [dict.fromkeys(every, dim) for dim in (0, 1, last)]
    choices += [{index: dim} for dim in (0, last) for index in every[:_MOST_INPUTS]]
    choices += [{i: pick([None, *range(ranks[i] + 1)]) for i in every} for _ in range(_PICKS)]

    def in_dims(choice: dict[int, int | None]) -> InDims:
        dims = (choice.get(sample.bundled.get(index, index)) for index in range(len(ranks)))
        return tuple(dim and min(dim, rank) for dim, rank in zip(dims, ranks))

    return [x for x in dict.fromkeys(map(in_dims, choices)) if set(x) - {None}]


def _of_example(trial: Trial, in_dims: InDims, size: int) -> Trial:
    hosts = (
        x if dim is None else Host(x.dtype, np.moveaxis(x.repeated(size or 1).data, 0, dim))
        for x, dim in zip(trial.function.examples, in_dims)
    )
    inputs = [kept(Host(x.dtype, x.data.copy())) for x in hosts]
    return replace(trial, inputs=inputs, levels=[Level(size, in_dims, (), 0)])


def _changed(trial: Trial, index: int, host: Host, dim: int) -> Trial:
    """`host` has its lanes on the first axis, and they go to `dim`."""
    (level,) = trial.levels
    inputs, in_dims = list(trial.inputs), list(level.in_dims)
    inputs[index] = kept(Host(host.dtype, np.moveaxis(host.data, 0, dim).copy()))
    in_dims[index] = dim
    return replace(trial, inputs=inputs, levels=[level._replace(in_dims=tuple(in_dims))])


def _oddities(trial: Trial) -> list[float]:
    """The extremes of the inputs' values, and NaN if there is one."""
    floats = [x.host.values.real for x in trial.inputs if is_inexact(x.dtype) and all(x.shape)]
    extremes = [f(x) for x in floats for f in (np.min, np.max)]
    return [*np.unique([float(x) for x in extremes if not abs(x) < 1e4])]


def _relatives_at(trial: Trial, in_dims: InDims) -> Iterator[tuple[Trial, Trial | None]]:
    ordinary, examples = _of_example(trial, in_dims, 2), trial.function.examples
    if trial.is_empty:
        yield _of_example(trial, in_dims, 0), ordinary
        return
    if trial.levels[0].mode == Mode.AUTOCAST:
        yield replace(ordinary, levels=[ordinary.levels[0]._replace(mode=Mode.AUTOCAST)]), None
        return
    lane = trial.lane([0] * len(trial.levels))
    has_other_rank = any(x.data.ndim != example.data.ndim for x, example in zip(lane, examples))
    batched = [(index, dim) for index, dim in enumerate(in_dims) if dim is not None]
    for index, dim in batched[:_MOST_INPUTS]:
        host = examples[index].repeated(2)
        if has_other_rank and host.data.ndim > 1 and host.data.size:
            lower = Host(host.dtype, host.data[:, 0])
            yield _changed(ordinary, index, lower, min(dim, lower.data.ndim - 1)), ordinary
        for value in _oddities(trial) if is_inexact(host.dtype) else ():
            values = host.values.copy()
            values[1] = value
            yield _changed(ordinary, index, Host.of(host.dtype, values), dim), ordinary


def relatives(trial: Trial, sample: Sample) -> Iterator[tuple[Trial, Trial | None]]:
    """Each comes with an ordinary batch of the same in-dims, unless autocast is all that is odd."""
    groups = (_relatives_at(trial, in_dims) for in_dims in _in_dims(sample))
    most = _MOST_COMPILED_OTHERS if trial.function.framework.compiler else _MOST_OTHERS
    yield from next(groups, ())
    yield from islice(chain.from_iterable(groups), most)
