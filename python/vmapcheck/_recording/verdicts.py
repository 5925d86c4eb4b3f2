"""What checking a recording gives. It holds only text and numbers, and so can be pickled."""

from __future__ import annotations

import html
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .._engine import AXES
from .._entries import Entry
from .._report import Report
from .._result import Failure, Result
from .._words import counted, some_of

# What became of an op. Of two that workers report for it, the earlier here holds.
CHECKED, SKIPPED, UNCALLED, NO_RULE, FOREIGN = STANDINGS = (
    "checked",
    "skipped",
    "never called",
    "no rule",
    "not yours",
)
_SKIP = re.compile(r"(?<=do not matter to you, )skip=.*(?= leaves them out)")
_OWN = " on its example"
_LISTS = {
    NO_RULE: "These ops of yours have no batching rule:",
    UNCALLED: "These have a rule, but were never called, so nothing checked it:",
}


class Caller(NamedTuple):
    test: str
    line: str  # if it is no test

    def replay(self, case: str) -> str:
        if self.test:
            return shlex.join(["pytest", self.test, f"--vmapcheck-replay={case}"])
        return f"recording.check(replay={case!r})"

    def __str__(self) -> str:
        return self.test or self.line or "a library"


@dataclass(frozen=True)
class CheckedCall:
    arguments: str
    caller: Caller
    has_own_values: bool  # if not, they were made up: they were not known, or there was no room
    result: Result

    @property
    def failures(self) -> list[Failure]:
        """One without a case says only that something, such as a derivative, went unchecked."""
        return [failure for failure in self.result.failures if failure.id]

    def report(self, failure: Failure, *, with_script: bool) -> str:
        shown = replace(failure, can_replay=False, script=failure.script * with_script)
        values = "" if self.has_own_values else ", with values that were made up"
        lines = [f"call       {self.arguments}{values}", f"made by    {self.caller}"]
        lines += [failure.details]
        lines += [f"replay     {self.caller.replay(failure.id)}"] * failure.can_replay
        text = str(replace(shown, details="\n".join(lines)))
        if self.caller.test:
            text = _SKIP.sub(f"--vmapcheck-skip={','.join(failure.axes)}", text, count=1)
        return text


@dataclass(frozen=True, kw_only=True)
class OpVerdict:
    op: str
    where: str  # its rule is defined, or the op if it has none
    standing: str
    calls: int = 0  # all that were heard
    checked: tuple[CheckedCall, ...] = ()
    notes: tuple[str, ...] = ()
    is_cut: bool = False  # a limit left some of its calls unchecked
    error: str = ""  # that one of its checks raised

    @property
    def ok(self) -> bool:
        return not any(call.failures for call in self.checked)

    def _reports(self) -> Iterator[str]:
        """One fault shows in many calls, and is told with the first. One script is enough."""
        told: set[tuple[str, ...]] = set()
        for call in self.checked:
            for failure in call.failures:
                fault = failure.function.removesuffix(_OWN), failure.kind, failure.headline
                if news := {(*fault, axis) for axis in failure.axes or [""]} - told:
                    yield call.report(failure, with_script=not told)
                    # What fails among the ordinary cases fails along every other axis too.
                    told |= (
                        {(*fault, axis) for axis in AXES} if "positions" in failure.axes else news
                    )

    @property
    def failure_text(self) -> str:
        return "\n\n".join(self._reports())

    @property
    def seconds(self) -> float:
        return sum(call.result.seconds for call in self.checked)

    @property
    def line(self) -> str:
        if self.standing != CHECKED:
            return f"SKIP {self.op}: {'; '.join(self.notes)}"
        results = [call.result for call in self.checked]
        failed = sum(bool(call.failures) for call in self.checked)
        counts = [
            f"{failed:,} of " * bool(failed) + counted(len(results), "distinct call"),
            counted(sum(result.cases for result in results), "case"),
            f"{self.seconds:.1f} s",
        ]
        if warnings := {(w.op, w.headline) for result in results for w in result.warnings}:
            ops = some_of(sorted({op or "the plain call" for op, _ in warnings}))
            counts.append(f"{counted(len(warnings), 'warning')} about {ops}")
        if expected := sum(failure.count for result in results for failure in result.expected):
            counts.append(counted(expected, "known failure"))
        head = f"{'PASSED' if self.ok else 'FAILED'} {self.op}: {', '.join(counts)}"
        return "\n  note       ".join([head, *self.notes])

    def joined(self, other: OpVerdict) -> OpVerdict:
        """With what another process found of the same op."""
        first, second = sorted((self, other), key=lambda it: STANDINGS.index(it.standing))
        return replace(
            first,
            calls=first.calls + second.calls,
            is_cut=first.is_cut or second.is_cut,
            checked=first.checked + second.checked,
            notes=tuple(dict.fromkeys(first.notes + second.notes)),
        )


@dataclass(frozen=True)
class Verdicts:
    """It is true if it is `ok`: no rule was found wrong, and no known failure is stale."""

    ops: tuple[OpVerdict, ...]
    problems: tuple[str, ...] = ()  # for which calls went unrecorded or unchecked
    patterns: tuple[str, ...] = ()  # those that matched no op
    is_partial: bool = False  # some tests were left out, and an entry may be for their calls

    @staticmethod
    def of_all(parts: Iterable[Verdicts]) -> Verdicts:
        """From several processes that shared out the same tests."""
        parts = list(parts)
        ops: dict[tuple[str, str], OpVerdict] = {}
        for op in (op for part in parts for op in part.ops):
            key = op.op, op.where
            ops[key] = ops[key].joined(op) if key in ops else op
        problems = dict.fromkeys(problem for part in parts for problem in part.problems)
        idle = [p for part in parts[:1] for p in part.patterns]
        idle = [pattern for pattern in idle if all(pattern in part.patterns for part in parts)]
        joined = tuple(ops[key] for key in sorted(ops))
        return Verdicts(joined, tuple(problems), tuple(idle))

    @property
    def ok(self) -> bool:
        return all(op.ok for op in self.ops) and not (self.problems or self.stale)

    def __bool__(self) -> bool:
        return self.ok

    def with_standing(self, *standings: str) -> list[OpVerdict]:
        return [op for op in self.ops if op.standing in standings]

    @property
    def results(self) -> list[Result]:
        return [call.result for op in self.ops for call in op.checked]

    @cached_property
    def stale(self) -> tuple[Entry, ...]:
        results = [call.result for op in self.ops if not op.is_cut for call in op.checked]
        if self.is_partial or not any(result.stale for result in results):
            return ()
        return Report(results).stale

    @property
    def wrong(self) -> list[str]:
        return [op.op for op in self.ops if not op.ok]

    @property
    def without_rule(self) -> list[str]:
        return [op.op for op in self.with_standing(NO_RULE)]

    @property
    def never_called(self) -> list[str]:
        return [op.op for op in self.with_standing(UNCALLED)]

    def _overview(self) -> Iterator[str]:
        lines = [op.line for op in self.with_standing(CHECKED, SKIPPED)]
        yield "\n".join(lines) or "No op with a rule of your own was called."
        for standing, title in _LISTS.items():
            if ops := self.with_standing(standing):
                width = max(len(op.op) for op in ops)
                yield "\n".join([title, *(f"  {op.op:<{width}}  {op.where}" for op in ops)])
        if foreign := [f"{op.op} ({op.where})" for op in self.with_standing(FOREIGN)]:
            yield (
                f"These ops of other packages were called: {some_of(foreign)}.\n"
                "To check one, give its name or its package as a pattern of ops."
            )
        yield from (f"No op that was called matches {pattern!r}." for pattern in self.patterns)
        yield from map(str, self.stale)
        yield from (f"ERROR {problem}" for problem in self.problems)

    def __str__(self) -> str:
        return "\n\n".join([*(op.failure_text for op in self.ops if not op.ok), *self._overview()])

    def __repr__(self) -> str:
        return f"<Verdicts on {counted(len(self.ops), 'op')}: {'ok' if self.ok else 'not ok'}>"

    def _repr_html_(self) -> str:
        sections = Report(self.results)._repr_html_() if self.results else ""
        overview = html.escape("\n\n".join(self._overview()))
        return f"<pre>{overview}</pre>{sections}"
