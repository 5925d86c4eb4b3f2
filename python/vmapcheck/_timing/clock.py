"""How one call is timed."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from numbers import Integral
from time import perf_counter

from .._frameworks.base import Flat, InDims, Tensor
from .._functions.function import Function

_FEWEST_CALLS = 3
_SECONDS_FOR_EACH = 0.1


def best_seconds(function: Function, call: Callable[[], float | None]) -> float:
    """A call may give the seconds of it that do not count."""
    function.rewind()
    call()  # it compiles, and fills caches
    best, calls, deadline = math.inf, 0, perf_counter() + _SECONDS_FOR_EACH
    while calls < _FEWEST_CALLS or perf_counter() < deadline:
        function.rewind()
        start = perf_counter()
        uncounted = call() or 0
        best = min(best, perf_counter() - start - uncounted)
        calls += 1
    return best


def seconds_on(function: Function, mapped: Flat, inputs: Sequence[Tensor]) -> float:
    return best_seconds(function, lambda: function.framework.wait(mapped(*inputs)))


def vmap_seconds(function: Function, in_dims: InDims, batch_size: int) -> float:
    mapped = function.framework.vmap(function, in_dims, 0)
    return seconds_on(function, mapped, function.fresh_batch(in_dims, batch_size))


def require_batch_size(size: object) -> int:
    if not isinstance(size, Integral) or isinstance(size, bool) or int(size) < 1:
        raise ValueError(f"the batch size must be a whole number from 1 up, not {size!r}")
    return int(size)
