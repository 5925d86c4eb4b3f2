"""Listing the ops of a function that have no batching rule."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Any

from .._check import Argument, reachable_sample
from .._functions.function import Function

_MOST_FOR_EVERY_SET = 8


def _batched_sets(places: Sequence[int]) -> list[tuple[int, ...]]:
    """The full set comes first. Of many places, each is then left out, and tried alone."""
    count = len(places)
    sizes = range(count, 0, -1) if count <= _MOST_FOR_EVERY_SET else (count, count - 1, 1)
    return [chosen for size in sizes for chosen in combinations(places, size)]


def missing_rules(
    fn: Callable[..., Any],
    /,
    *example_args: Any,
    kwargs: Mapping[str, Any] | None = None,
    unbatched: Argument | Iterable[Argument] = (),
) -> list[str]:
    """The sorted names of the ops in `fn` that lack a batching rule, for any batched arguments.

    In PyTorch these are the ops that take the slow fallback or cannot even do that, and in JAX and
    MLX they are primitives. The arguments are those of `check`. If `fn` fails on the example, or
    cannot be batched for another reason, that error is raised.
    """
    __tracebackhide__ = True
    sample = reachable_sample(Function(fn, example_args, kwargs), unbatched)
    function, framework = sample.function, sample.function.framework
    everything, *subsets = _batched_sets(sample.batchable)
    with framework.state_preserved(function.fn, function.args, function.kwargs):
        framework.wait(function(*function.fresh_inputs()))
        missing = set(function.without_rules(everything))
        for batched in subsets:
            # Some sets are rightly refused, as are those that write to an unbatched argument.
            with suppress(Exception):
                missing.update(function.without_rules(batched))
    return sorted(missing)
