"""Timing vmap against the loop."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from ._check import Argument, reachable_sample
from ._functions.function import Function

_FEWEST_CALLS = 3
_SECONDS_FOR_EACH = 0.1


def _spell(seconds: float) -> str:
    unit, size = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("us", 1e-6)
    return f"{seconds / size:.1f} {unit}"


@dataclass(frozen=True, kw_only=True)
class Timing:
    """The best times for one whole batch."""

    function: str
    batch_size: int
    vmap_seconds: float
    loop_seconds: float
    fallback_ops: tuple[str, ...]  # those that took PyTorch's slow fallback

    @property
    def speed_up(self) -> float:
        """How many times as fast as the loop vmap is."""
        return self.loop_seconds / self.vmap_seconds

    def __str__(self) -> str:
        ops = ", ".join(self.fallback_ops)
        return (
            f"{self.function} on {self.batch_size:,} lanes: vmap {_spell(self.vmap_seconds)}, "
            f"loop {_spell(self.loop_seconds)}, speed-up {self.speed_up:.2f}x"
        ) + (f"; {ops} took the slow fallback" if ops else "")


def _best_seconds(function: Function, call: Callable[[], float | None]) -> float:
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


def _time_vmap(function: Function, batched: list[int], batch_size: int) -> float:
    framework = function.framework
    inputs = function.fresh_batch(batched, batch_size)
    mapped = framework.vmap(function, function.leading_dims(batched), 0)
    return _best_seconds(function, lambda: framework.wait(mapped(*inputs)))


def _time_loop(function: Function, batched: list[int], batch_size: int) -> float:
    """Slicing and stacking are left out, so that any doubt counts against vmap."""
    shared = function.fresh_inputs()
    lanes = [
        [own if i in batched else shared[i] for i, own in enumerate(function.fresh_inputs())]
        for _ in range(batch_size)
    ]
    calls = [function.bound_to(*lane) for lane in lanes]

    def loop() -> float:
        results = [call() for call in calls]
        start = perf_counter()
        tensors = function.tensors_in(function.framework.tree(results))
        gathering = perf_counter() - start
        function.framework.wait(tensors)
        return gathering

    return _best_seconds(function, loop)


def bench(
    fn: Callable[..., Any],
    /,
    *example_args: Any,
    kwargs: Mapping[str, Any] | None = None,
    batch_size: int = 64,
    unbatched: Argument | Iterable[Argument] = (),
) -> Timing:
    """Times `vmap(fn)` and a Python loop on `batch_size` copies of the example.

    Each time is the best of repeated calls after a first one, and includes waiting for lazy
    results. The other arguments are those of `check`. Any error of the function's is raised.
    """
    __tracebackhide__ = True
    if not isinstance(batch_size, int) or batch_size < 1:
        raise ValueError(f"the batch size must be a whole number from 1 up, not {batch_size!r}")
    sample = reachable_sample(Function(fn, example_args, kwargs), unbatched)
    function, framework, batched = sample.function, sample.function.framework, sample.batchable
    with function.left_as_found(), framework.fallback(enabled=True):
        loop_seconds = _time_loop(function, batched, batch_size)
        vmap_seconds = _time_vmap(function, batched, batch_size)
        fallback_ops = tuple(sorted(set(function.without_rules(batched))))
    return Timing(
        function=function.name,
        batch_size=batch_size,
        vmap_seconds=vmap_seconds,
        loop_seconds=loop_seconds,
        fallback_ops=fallback_ops,
    )
