"""Checking and timing a draft of a rule from its source, which is installed only around a call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from .. import _frameworks
from .._check import make_sample, run_samples
from .._engine import AXES
from .._functions.batching import Batching
from .._functions.function import Function
from .._functions.sample import Effort, Sample
from .._result import Result, result_of
from .._run.runner import Settings
from .._timing.clock import seconds_on
from .dialect import Dialect, LaneCall, dialect_of
from .patterns import Draft
from .source import module_of

_SECONDS_FOR_CHECK = 120
# The helpers move each batch axis to the front, so its position says little about a pattern.
_SCREENING = Effort(most_in_dims=8)
_EFFORTS = {"quick": Effort(most_in_dims=16), "default": Effort(most_in_dims=64, most_cases=1000)}
_rules_in_force: set[str] = set()


@lru_cache(4)
def _compiled(source: str) -> Any:
    return compile(source, "<suggested rule>", "exec")


@dataclass
class _WithRule:
    """A vmap under which the op has the rule. A worker can be sent it, and is left as it was."""

    framework: str
    op: Any
    source: str
    scope: dict[str, Any] = field(default_factory=dict)

    @contextmanager
    def installed(self) -> Iterator[None]:
        dialect, scope = dialect_of(self.framework), {**self.scope}
        assert dialect
        exec(_compiled(self.source), scope)
        _rules_in_force.add(self.source)
        try:
            with dialect.installed(self.op, [*scope.values()][-1]):
                yield
        finally:
            _rules_in_force.remove(self.source)

    def __call__(self, function: Any, in_dims: Any, out_dims: Any) -> Callable[..., Any]:
        mapped = _frameworks.load(self.framework).vmap(function, in_dims, out_dims)

        def call(*tensors: Any) -> Any:
            with nullcontext() if self.source in _rules_in_force else self.installed():
                return mapped(*tensors)

        return call


def _with_rule(dialect: Dialect, draft: Draft, function: Function) -> _WithRule:
    source = module_of([draft.definition(dialect)], dialect.helpers, dialect.imports)
    return _WithRule(function.framework.name, draft.call.op, source, dialect.scope(draft.call))


def _samples(
    dialect: Dialect, draft: Draft, calls: Sequence[LaneCall], pinned: Sequence[str] = ()
) -> list[Sample]:
    plain = list(map(dialect.function, calls))
    batching = Batching(vmap=_with_rule(dialect, draft, plain[0]))
    samples = [
        make_sample(
            Function(x.fn, x.args, name=f"{x.name} on call {place}", batching=batching), pinned
        )
        for place, x in enumerate(plain)
    ]
    functions = tuple(sample.function for sample in samples)
    return [replace(x, calls=functions, is_strict=True, is_explained=False) for x in samples]


def _checked(
    samples: Sequence[Sample], profile: str, axes: Iterable[str], effort: Effort
) -> Result:
    samples = [replace(sample, effort=effort) for sample in samples]
    left_out = frozenset(AXES).difference(axes) | {"leaks"}  # installing a rule loses some bytes
    settings = Settings(profile, left_out=left_out, timeout=None, time_limit=_SECONDS_FOR_CHECK)
    findings = run_samples(samples, settings, grad=False, isolate=None)
    return result_of(samples, settings, findings, strict=True)


def check_draft(
    dialect: Dialect, draft: Draft, calls: Sequence[LaneCall], profile: str, axes: Iterable[str]
) -> Result:
    return _checked(_samples(dialect, draft, calls), profile, axes, _EFFORTS[profile])


def screen_draft(dialect: Dialect, draft: Draft) -> Result:
    """A few cases of its own call, none of which loops. Most drafts get no further."""
    shared = [name for name in draft.call.tensors if name not in draft.carried]
    return _checked(
        _samples(dialect, draft, [draft.call], shared), "quick", ["positions"], _SCREENING
    )


def time_draft(dialect: Dialect, draft: Draft, batched: Iterable[str]) -> tuple[float, float]:
    """The seconds without the rule, and with it."""
    function, in_dims = dialect.function(draft.call), draft.call.in_dims(batched)
    framework = function.framework
    with function.left_as_found(), framework.fallback(enabled=True):
        inputs = function.fresh_batch(in_dims, draft.call.batch_size)
        mapped = framework.vmap(function, in_dims, 0)
        if framework.has_fallback:
            before = seconds_on(function, mapped, inputs)
        else:
            with framework.middle_way(function, in_dims, function.fresh_inputs()) as looped:
                assert looped
                before = seconds_on(function, looped, inputs)
            mapped = framework.compile(mapped, None)
        with _with_rule(dialect, draft, function).installed():
            return before, seconds_on(function, mapped, inputs)
