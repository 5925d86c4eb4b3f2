"""Suggestions for PyTorch's ops that fall back, from the calls that the audit's samples make."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial

from .. import _audit, _coverage, _frameworks
from .._frameworks.base import Flat, Tensor
from .._functions.function import Function
from .._functions.sample import Sample
from .dialect import Dialect, LaneCall, dialect_of
from .log import Log
from .suggestions import Suggestion, Suggestions, suggest_for, suggestions_from

_SAMPLES_FOR_FUNCTION = 8
_BATCH_SIZE = 64  # for the times


def falling_back(patterns: Sequence[str]) -> list[str]:
    """Those that any pattern matches, with or without its overload. Raises `LookupError`."""
    statuses = {op.name: op for op in _coverage.ops_of("torch") or ()}
    chosen = {name for name, op in statuses.items() if op.status == "fallback" and not op.note}

    def matching(pattern: str) -> set[str]:
        whole = f"aten::{pattern.removeprefix('aten::')}"
        found = {
            x for x in statuses if fnmatchcase(x, whole) or fnmatchcase(x.partition(".")[0], whole)
        }
        if not found & chosen:
            raise LookupError(
                f"no op that matches {pattern!r} takes the fallback"
                if found
                else f"no op matches {pattern!r}"
            )
        return found & chosen

    return sorted(set().union(*map(matching, patterns)) if patterns else chosen)


def _pullback(function: Function) -> Flat:
    """For the ops of its backward pass."""
    inputs = function.fresh_inputs()
    varied, results = function.inexact(inputs), function.inexact(function(*inputs))

    def of_varied(tensors: Sequence[Tensor], *primals: Tensor) -> tuple[Tensor, ...]:
        given = dict(enumerate(tensors)) | dict(zip(varied, primals))
        outputs = function(*given.values())
        return tuple(outputs[i] for i in results)

    def pulled(*tensors: Tensor) -> tuple[Tensor, ...]:
        part, primals = partial(of_varied, tensors), [tensors[i] for i in varied]
        return function.framework.vjp(part, primals, part(*primals))

    return pulled


def _functions(names: Sequence[str], is_done: Callable[[], bool]) -> Iterator[Function]:
    """All whose names are like an op's, and then the others for as long as they are needed."""
    entries = _audit.entries("torch")
    likely = {entry for entry in entries if any(entry.rpartition(".")[2] in x for x in names)}
    for entry in sorted(entries, key=lambda entry: entry not in likely):
        if entry not in likely and is_done():
            return
        samples: Sequence[Sample] = ()
        with suppress(Exception):
            samples = entries[entry]()[:_SAMPLES_FOR_FUNCTION] if entry != "vmap" else ()
        yield from (sample.function for sample in samples)


def record_calls(dialect: Dialect, names: Sequence[str]) -> dict[str, list[LaneCall]]:
    """For each op that a sample reaches. Calls with elements come first."""
    framework = _frameworks.load("torch")
    log = Log(framework)

    def is_done() -> bool:
        return all(map(log.calls_of, names))

    with (
        framework.state_preserved(None),
        framework.fallback(enabled=True),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        with dialect.standing_in(None, names, log.keep):
            for function in _functions(names, is_done):
                in_dims = (0,) * len(function.leaves)
                for wrap in (lambda x: x, _pullback):
                    with suppress(Exception):  # it has no derivative, or vmap refuses it
                        framework.vmap(wrap(function), in_dims, 0)(
                            *function.fresh_batch(in_dims, 2)
                        )
    found = {
        name: [replace(call, batch_size=_BATCH_SIZE) for call, _ in log.calls_of(name)]
        for name in names
    }
    return {name: sorted(calls, key=_is_degenerate) for name, calls in found.items() if calls}


def _is_degenerate(call: LaneCall) -> bool:
    return not call.tensors or call.values[call.tensors[0]].numel() < 2


def suggest_for_torch(
    patterns: Sequence[str], tell: Callable[[str, Suggestion | str], object]
) -> Suggestions:
    """`tell` is given each op's outcome as it is found."""
    dialect, names = dialect_of("torch"), falling_back(patterns)
    assert dialect
    calls = record_calls(dialect, names)
    found: dict[str, Suggestion | str] = {}
    for name in names if patterns else calls:
        found[name] = suggest_for(dialect, calls[name]) if name in calls else "no sample reaches it"
        tell(name, found[name])
    return suggestions_from(dialect, found)
