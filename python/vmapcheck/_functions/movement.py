"""Finding out whether a function only moves data, and so has no rounding to be excused."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._arrays.host import Host, is_inexact
from .function import Function

_TRIALS = 2
_SPREAD = 1e-3  # of a value: enough to tell it from any other, and too little to leave a domain


def _marked(example: Host, random: np.random.Generator) -> Host:
    """Values near the example's, with so many digits that no arithmetic meets one by chance."""
    if not is_inexact(example.dtype):
        return example
    dtype = "f32" if example.data.itemsize == 2 else example.dtype
    return Host.of(dtype, example.values * random.uniform(1 - _SPREAD, 1, example.data.shape))


def _gives_only_copies(function: Function, inputs: Sequence[Host]) -> bool:
    framework = function.framework
    outputs = map(framework.to_host, function(*function.wrapped(map(framework.from_host, inputs))))
    given = np.concatenate([[0], *(x.values.ravel() for x in inputs if is_inexact(x.dtype))])
    results = [y for y in outputs if y.values.any()]
    return bool(results) and all(
        # The last value alone settles it for nearly every function that computes.
        is_inexact(y.dtype) and y.values.flat[-1] in given and np.isin(y.values, given).all()
        for y in results
    )


def only_moves_data(function: Function) -> bool:
    """Whether, near its example, each of its results is one of its float inputs or zero."""
    if function.batching.randomness or function.batching.axis_name is not None:
        return False  # one draw, or one lane among its copies, does not show all that it does
    random = np.random.default_rng(0)
    try:
        return _gives_only_copies(function, function.examples) and all(
            _gives_only_copies(function, [_marked(x, random) for x in function.examples])
            for _ in range(_TRIALS)
        )
    except Exception:  # noqa: BLE001 - it needs the example's very values, dtypes or strides
        return False
