"""Whether a function has a second derivative at all.

A backward pass that computes outside autograd raises no error when it is differentiated. Its terms
are just missing, and a batching rule that has them is not at fault.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._arrays.host import Host
from .derivatives import Derivative
from .function import Function

_STEPS = 2**-3, 2**-6, 2**-10  # a long one for bf16, and a short one to stay clear of kinks
_TOLERANCE = 0.02


def _real_outputs(function: Function, inputs: Sequence[Host]) -> list[NDArray[np.float64]]:
    framework = function.framework
    function.rewind()
    outputs = function(*function.wrapped(map(framework.from_host, inputs)))
    return [framework.to_host(output).values.real.astype(float) for output in outputs]


def matches_differences(second: Derivative) -> bool:
    """It compares one slope: that of a weighted sum of the first derivative, as all the inputs grow
    by one factor. Growing keeps any structure that they have."""
    first, rng = second.primal, np.random.default_rng(0)

    def drawn(like: Host) -> Host:
        return Host.of(like.dtype, rng.uniform(0.5, 1.5, like.data.shape))

    count = len(second.origin.leaves)
    point = [*first.examples[:count], *map(drawn, first.examples[count:])]
    growth = {i: Host.of(point[i].dtype, point[i].values.real) for i in second.varied_inputs}
    weights = [drawn(first.framework.to_host(output)) for output in second.primal_outputs]

    def terms_at(step: float) -> NDArray[np.float64]:
        moved = {i: Host.of(x.dtype, point[i].values + step * x.values) for i, x in growth.items()}
        outputs = _real_outputs(first, [moved.get(i, x) for i, x in enumerate(point)])
        return np.hstack([(y * weight.values.real).ravel() for y, weight in zip(outputs, weights)])

    sides = [*growth.values()], weights
    vectors, factors = sides if second.method == "jvp" else reversed(sides)
    outputs = _real_outputs(second, [*point, *vectors])
    slope = sum((y * factor.values.real).sum() for y, factor in zip(outputs, factors))
    size = abs(terms_at(0)).sum()
    slopes = ((terms_at(step) - terms_at(-step)) / (2 * step) for step in _STEPS)
    return not all(abs(x.sum() - slope) > _TOLERANCE * (abs(x).sum() + size) for x in slopes)
