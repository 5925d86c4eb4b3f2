"""Finding the stock pattern that fits an op, and how widely it is known to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from .._engine import AXES
from .._functions.example import describe_error
from .._result import Result
from .._words import counted, spell_seconds
from .dialect import Dialect, LaneCall
from .patterns import EMPTY_BATCH, FOLDED, POINTWISE, RANKS, Draft, drafts_for, is_spanned_by_checks
from .source import comment, module_of
from .trial import check_draft, screen_draft, time_draft

MOST_CALLS = 4  # that a rule is checked on


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """A rule that has passed a check."""

    op: str
    pattern: str
    loops_if: tuple[str, ...]  # any of these holds
    compared: int  # the cases in which it equalled the loop
    calls: int  # that those came from
    left_out: tuple[str, ...]  # the axes of the plan on which the op differs from its own loop
    shapes: str  # at which it was timed
    batch_size: int
    baseline: str  # "the fallback" or "lax.map"
    baseline_seconds: float
    rule_seconds: float
    definition: str = field(repr=False)  # with what registers it, but without the helpers

    @property
    def speed_up(self) -> float:
        return self.baseline_seconds / self.rule_seconds

    def __str__(self) -> str:
        cases, calls = counted(self.compared, "case"), counted(self.calls, "call")
        after, before = map(spell_seconds, (self.rule_seconds, self.baseline_seconds))
        sentences = [
            f"{self.op}: {self.pattern}.",
            f"It equals the loop in {cases} from {calls}.",
            f"Speed-up {self.speed_up:.2f}x over {self.baseline}: {after}, not {before}, "
            f"for {counted(self.batch_size, 'lane')} of {self.shapes}.",
        ]
        if self.left_out:
            sentences.append(f"Not tried, since a loop fails too: {', '.join(self.left_out)}.")
        if self.loops_if:
            sentences.append(f"It loops if {', or '.join(self.loops_if)}.")
        return "\n".join([*map(comment, sentences), self.definition])


@dataclass(frozen=True)
class Suggestions:
    """Its text is a Python module, which registers the rules and needs no vmapcheck."""

    rules: tuple[Suggestion, ...]
    without: Mapping[str, str]  # the ops for which none was found, each with the reason
    _dialect: Dialect | None = field(default=None, repr=False, compare=False)

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.rules)

    def __str__(self) -> str:
        rest = "\n".join(comment(f"No rule for {op}: {why}.") for op, why in self.without.items())
        helpers, imports = (
            (self._dialect.helpers, self._dialect.imports) if self._dialect else ({}, {})
        )
        return module_of(filter(None, [*map(str, self.rules), rest]), helpers, imports)


def _unverified(result: Result) -> int:
    return sum(failure.kind == "unverified" for failure in result.failures)


def _has_passed(result: Result) -> bool:
    """A further call may have nothing to compare, as one on empty tensors has."""
    return result.compared > 0 and _unverified(result) == len(result.failures)


def _open_topics(draft: Draft, varied: Sequence[str]) -> list[str]:
    """The guards that a check could show to be needless: those on what the engine varies.

    It changes the rank of one tensor at a time, or of all, which says too little of several.
    """
    has_free_ranks = draft.pattern == POINTWISE or len(draft.call.tensors) == 1
    topics = [EMPTY_BATCH] * (draft.pattern != FOLDED) + [RANKS] * has_free_ranks
    return topics + [x for x in varied if x in draft.guards and is_spanned_by_checks(draft.call, x)]


def _failing_axes(result: Result) -> set[str]:
    return {axis for failure in result.failures for axis in failure.axes}


class _Search:
    """For the widest guards under which a draft that fits the first call passes on all."""

    def __init__(self, dialect: Dialect, draft: Draft, calls: Sequence[LaneCall]) -> None:
        self._check = partial(check_draft, dialect)
        self._draft, self._calls = draft, calls
        self.axes = set(AXES)
        self._cleared: set[str] = set()  # the axes on which the loop has been tried

    def _passes(self, draft: Draft, profile: str) -> bool:
        """Where a kernel's own result varies, as it may on arguments that it should have refused, a
        rule that only loops fails too. Such an axis says nothing of a pattern, and is left out."""
        is_pinned = all(x in draft.guards for x in self._draft.guards if x in draft.call.values)
        axes = self.axes - {"attributes"} if is_pinned else self.axes  # each would only loop
        self.result = self._check(draft, self._calls, profile, axes)
        if suspects := _failing_axes(self.result) - self._cleared:
            self._cleared |= suspects
            looping = self._check(
                draft.always_looping(), self._calls, profile, suspects | {"positions"}
            )
            if excused := _failing_axes(looping) - {"positions"}:
                self.axes -= excused
                return self._passes(draft, profile)
        return _has_passed(self.result)

    def _drafts(self) -> Iterator[Draft]:
        draft = self._draft
        alone = self._check(draft, self._calls[:1], "default", ["positions", "attributes"])
        topics = _open_topics(draft, alone.varied)
        yield draft.without(*topics)
        needless = [x for x in topics if self._passes(draft.without(x), "quick")]
        attributes = [x for x in needless if x not in (RANKS, EMPTY_BATCH)]
        for fewer in dict.fromkeys(map(tuple, (needless, attributes, []))):
            if len(fewer) < len(topics):
                yield draft.without(*fewer)

    def widest(self) -> Draft | None:
        return next((draft for draft in self._drafts() if self._passes(draft, "default")), None)


def _suggestion(dialect: Dialect, draft: Draft, search: _Search, calls: int) -> Suggestion:
    call = draft.call
    batched = call.batched.intersection(draft.carried) or draft.carried
    before, after = time_draft(dialect, draft, batched)
    return Suggestion(
        op=call.name,
        pattern=draft.pattern,
        loops_if=tuple(condition.words for condition in draft.conditions),
        compared=search.result.compared,
        left_out=tuple(axis for axis in AXES if axis not in search.axes),
        calls=calls - _unverified(search.result),
        shapes=dialect.function(call).spell_batch(call.in_dims(batched)),
        batch_size=call.batch_size,
        baseline=dialect.baseline,
        baseline_seconds=before,
        rule_seconds=after,
        definition=dialect.registered(call, draft.definition(dialect)),
    )


def _search(dialect: Dialect, calls: Sequence[LaneCall]) -> Suggestion | str:
    first, calls = calls[0], calls[:MOST_CALLS]
    if obstacle := dialect.obstacle(first):
        return obstacle
    reason = "no stock pattern equals the loop"
    for draft in drafts_for(dialect, first):
        result = screen_draft(dialect, draft)
        if unchecked := [failure for failure in result.failures if not failure.id]:
            return f"it cannot be checked: {unchecked[0].details.splitlines()[0].split(';')[0]}"
        if _has_passed(result):
            search = _Search(dialect, draft, calls)
            if widest := search.widest():
                return _suggestion(dialect, widest, search, len(calls))
            axes = ", ".join(sorted(_failing_axes(search.result)))
            reason = (
                f"the pattern '{draft.pattern}' fits its call, but fails on {axes or 'another'}"
            )
    return reason


def suggest_for(dialect: Dialect, calls: Sequence[LaneCall]) -> Suggestion | str:
    """From the first call, and checked on them all. Otherwise it gives why there is none."""
    try:
        return _search(dialect, calls)
    except Exception as error:  # noqa: BLE001 - as for a sparse tensor; the other ops are still tried
        return f"it cannot be checked: {describe_error(error).splitlines()[0]}"


def suggestions_from(dialect: Dialect | None, found: Mapping[str, Suggestion | str]) -> Suggestions:
    rules = tuple(x for x in found.values() if isinstance(x, Suggestion))
    return Suggestions(rules, {op: x for op, x in found.items() if isinstance(x, str)}, dialect)
