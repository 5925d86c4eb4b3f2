"""Cases like a failing one, which the engine would count as having its cause.

It shows only the smallest. If someone else's op is at fault there, it could still be that one of
the user's own rules is wrong when another input is the odd one.
"""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from .._arrays.host import Host, is_inexact
from .._functions.levels import Level
from .trial import Trial, kept

_MOST_INPUTS = 6


def _of_example(trial: Trial, batched: Container[int], size: int) -> Trial:
    function = trial.function
    hosts = (x.repeated(size or 1) if i in batched else x for i, x in enumerate(function.examples))
    level = Level(size, function.leading_dims(batched), (), 0)
    return replace(trial, inputs=[kept(host.copy()) for host in hosts], levels=[level])


def _changed(trial: Trial, index: int, host: Host) -> Trial:
    return replace(trial, inputs=[*trial.inputs[:index], kept(host), *trial.inputs[index + 1 :]])


def _oddities(trial: Trial) -> list[float]:
    """The extremes of the inputs' values, and NaN if there is one."""
    floats = [x.host.values.real for x in trial.inputs if is_inexact(x.dtype) and all(x.shape)]
    extremes = [f(x) for x in floats for f in (np.min, np.max)]
    return [*np.unique([float(x) for x in extremes if not abs(x) < 1e4])]


def relatives(trial: Trial, batchable: Sequence[int]) -> Iterator[tuple[Trial, Trial]]:
    """Each comes with an ordinary batch of the same in-dims."""
    some = batchable[:_MOST_INPUTS]
    if trial.is_empty:
        for batched in dict.fromkeys([tuple(batchable), *((index,) for index in some)]):
            yield _of_example(trial, batched, 0), _of_example(trial, batched, 2)
        return
    ordinary, examples = _of_example(trial, batchable, 2), trial.function.examples
    lane = trial.lane([0] * len(trial.levels))
    has_other_rank = any(x.data.ndim != example.data.ndim for x, example in zip(lane, examples))
    for index in some:
        host = ordinary.inputs[index].host
        if has_other_rank and host.data.ndim > 1 and host.data.size:
            yield _changed(ordinary, index, Host(host.dtype, host.data[:, 0].copy())), ordinary
        for value in _oddities(trial) if is_inexact(host.dtype) else ():
            values = host.values.copy()
            values[1] = value
            yield _changed(ordinary, index, Host.of(host.dtype, values)), ordinary
