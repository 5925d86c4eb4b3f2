"""Whose rules a function's ops have, and which line calls each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .._frameworks.calls import PLATFORM, OpCall, place_of, recorder_of
from .._functions.applied import tensors_of
from .._functions.function import Function

USER = "user"  # the owner of the user's own rules


def _calls_on_example(function: Function) -> list[OpCall]:
    calls = []

    def watch(call: OpCall, proceed: Callable[[], Any]) -> Any:
        result = proceed()
        if call.rules or call.op.endswith("__setitem__") or tensors_of(function.framework, result):
            calls.append(replace(call, args=(), kwargs={}))
        return result

    function.rewind()
    inputs = function.fresh_inputs()
    with (recorder := recorder_of(function.framework)).recording(watch):
        function(*inputs)
    if not calls and (op := recorder.unseen_op(function.origin.fn)):
        calls.append(OpCall(op, function.origin.fn, (), {}, ()))
    return calls


class Owners:
    """A rule is the user's if it is in no installed package, or in that of the function.

    Making this calls the function on its example, without vmap, which is known to be safe.
    """

    def __init__(self, function: Function) -> None:
        self._framework = function.framework.name
        self._has_collectives = function.batching.axis_name is not None  # `calls` lacks them
        self.calls = _calls_on_example(function)
        # An op of `torch.ops` is defined where its rule is.
        itself = [rule for x in self.calls if x.function == function.fn for rule in x.rules]
        homes = place_of(function.fn), *(rule.place for rule in itself)
        self._packages = {"", *(place.package for place in homes)} - {*PLATFORM}
        vmap = function.batching.vmap
        is_own_vmap = vmap is not None and place_of(vmap).package in self._packages
        self.has_own_rule = is_own_vmap or any(map(self.holds_own, self.calls))

    @property
    def sole_call(self) -> OpCall | None:
        is_sole = len(self.calls) == 1 and not self.calls[0].inside and not self._has_collectives
        return self.calls[0] if is_sole else None

    def holds_own(self, call: OpCall) -> bool:
        return any(rule.place.package in self._packages for rule in call.rules)

    def where(self, call: OpCall) -> str:
        """The innermost line of the user's, or else of a library's, or else of the rule."""
        places = [
            *(place for place in call.stack if place.package in self._packages),
            *(place for place in call.stack if place.package not in PLATFORM),
            *(rule.place for rule in call.rules),
            *(place for place in call.stack if not place.file.endswith("/overrides.py")),
        ]
        return str(places[0]) if places else ""

    def naming(self, call: OpCall) -> dict[str, str]:
        packages = (rule.place.package for rule in call.rules if not call.inside)
        owner = USER if self.holds_own(call) else next(packages, self._framework)
        return {"op": call.op, "where": self.where(call), "owner": owner}
