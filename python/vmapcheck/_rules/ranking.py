"""The ops of a function that lack a rule, by what that costs it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .._check import Argument, reachable_sample
from .._frameworks.base import InDims
from .._functions.function import Function
from .._functions.in_dims import positions_of
from .._timing.clock import require_batch_size, seconds_on, vmap_seconds
from .._words import counted, some_of, spell_seconds
from .dialect import Dialect, LaneCall, dialect_of
from .log import Log
from .suggestions import Suggestions, suggest_for, suggestions_from

_MOST_SHOWN = 3  # of an op's places, and of its shapes


@dataclass(frozen=True, kw_only=True)
class MissingRule:
    op: str
    calls: int = 0  # in one call of vmap; 0 if they cannot be seen
    where: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()  # of its tensors in each kind of call, the costliest first
    # These two are known where there is a fallback.
    seconds: float | None = None
    share: float | None = None  # of vmap's time
    _recorded: Sequence[LaneCall] = field(default=(), repr=False, compare=False)

    def __str__(self) -> str:
        cost = (
            ""
            if self.share is None
            else f"{self.share:.0%} of the time, {spell_seconds(self.seconds)}, in "
        )
        lines = [f"{self.op}: {cost}{counted(self.calls, 'call')}" if self.calls else self.op]
        lines += [f"  at {some_of(self.where, _MOST_SHOWN)}"] * bool(self.where)
        lines += [f"  on {shapes}" for shapes in self.shapes[:_MOST_SHOWN]]
        more = len(self.shapes) - _MOST_SHOWN
        return "\n".join(lines + [f"  and on {counted(more, 'other shape')}"] * (more > 0))


@dataclass(frozen=True, kw_only=True)
class MissingRules:
    """The costliest comes first."""

    function: str
    batch_size: int
    ops: tuple[MissingRule, ...]
    vmap_seconds: float | None  # unless vmap raises
    _framework: str = field(default="", repr=False)

    def __iter__(self) -> Iterator[MissingRule]:
        return iter(self.ops)

    def __len__(self) -> int:
        return len(self.ops)

    def __str__(self) -> str:
        total = f"takes {spell_seconds(self.vmap_seconds)} for {counted(self.batch_size, 'lane')}"
        summary = (
            f"{counted(len(self), 'op')} without a rule in {self.function}, "
            f"whose vmap {total if self.vmap_seconds else 'raises'}"
        )
        return "\n".join([*map(str, self.ops), summary])

    def suggest(self) -> Suggestions:
        """Tries the stock patterns on each op, and checks them on the calls that it got."""
        dialect = dialect_of(self._framework)
        unseen = (
            "its calls cannot be recorded"
            if dialect
            else "MLX's primitives take no rule from Python"
        )
        found = {
            x.op: suggest_for(dialect, x._recorded) if dialect and x._recorded else unseen
            for x in self
        }
        return suggestions_from(dialect, found)


def _as_batched(dialect: Dialect, call: LaneCall) -> tuple[Function, InDims]:
    function = dialect.function(call)
    names = [call.parameters[leaf.argument].name for leaf in function.leaves]
    return function, tuple(0 if name in call.batched else None for name in names)


def _fallback_seconds(function: Function, in_dims: InDims, size: int) -> float:
    """Of the call alone, less what entering vmap takes."""
    inputs, vmap = function.fresh_batch(in_dims, size), function.framework.vmap
    first = in_dims.index(0)
    entering = seconds_on(function, vmap(lambda *xs: (xs[first],), in_dims, 0), inputs)
    return max(seconds_on(function, vmap(function, in_dims, 0), inputs) - entering, 0)


def _weighed(dialect: Dialect, log: Log, op: str, total: float | None) -> MissingRule:
    rows = []
    for call, count in log.calls_of(op):
        function, in_dims = _as_batched(dialect, call)
        weight = count * (_fallback_seconds(function, in_dims, call.batch_size) if total else 1)
        rows.append((weight, count, function.spell_batch(in_dims), call))
    if not rows:
        return MissingRule(op=op)
    weights, counts, shapes, calls = zip(*sorted(rows, key=lambda row: -row[0]))
    return MissingRule(
        op=op,
        calls=sum(counts),
        where=tuple(filter(None, log.places[op])),
        shapes=tuple(dict.fromkeys(shapes)),
        seconds=sum(weights) if total else None,
        share=min(sum(weights) / total, 1) if total else None,
        _recorded=calls,
    )


def rank_missing_rules(
    fn: Callable[..., Any],
    /,
    *example_args: Any,
    kwargs: Mapping[str, Any] | None = None,
    batch_size: int = 64,
    unbatched: Argument | Iterable[Argument] = (),
    in_dims: Any = None,
) -> MissingRules:
    """The ops that lack a rule in one vmap of `fn`: where, how often, on what, and at what cost.

    The arguments are those of `bench`. Its `suggest()` writes the rules that a stock pattern gives.
    """
    __tracebackhide__ = True
    size = require_batch_size(batch_size)
    sample = reachable_sample(Function(fn, example_args, kwargs), unbatched, in_dims)
    function, framework = sample.function, sample.function.framework
    positions = positions_of(function, in_dims, sample.batchable)
    dialect, log, total = dialect_of(framework.name), Log(framework), None
    with function.left_as_found(), framework.fallback(enabled=True):
        function.rewind()
        framework.wait(function(*function.fresh_inputs()))
        names = sorted({*function.without_rules(sample.batchable)})
        # Any error from here on is that of an op which has no fallback, and is among the names.
        if dialect and names:
            function.rewind()
            with dialect.standing_in(function, names, log.keep), suppress(Exception):
                framework.vmap(function, positions, 0)(*function.fresh_batch(positions, size))
        with suppress(Exception):
            total = vmap_seconds(function, positions, size)
        ops = [_weighed(dialect, log, op, total) if dialect else MissingRule(op=op) for op in names]
    ops.sort(key=lambda x: (-(x.seconds or 0), -x.calls))
    return MissingRules(
        function=function.name,
        batch_size=size,
        ops=tuple(ops),
        vmap_seconds=total,
        _framework=framework.name,
    )
