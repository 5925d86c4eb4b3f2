"""Which of a framework's primitives the samples reach, and which rules that leaves untried."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from .._functions.function import Function
from .._run.runner import Findings

# The topics of the notes that name primitives. Notes outlive the workers, and survive a merge.
REACHED = "reached"
HAS_RULE = "has rule"


def reached_by(function: Function, pinned: Collection[int] = ()) -> set[str]:
    is_batched = [i not in pinned for i in range(len(function.leaves))]
    framework, axis = function.framework, function.batching.axis_name
    with suppress(Exception):  # what cannot be traced shows none
        lane = function.fresh_inputs()
        if axis is None:
            return framework.primitives_reached(function, lane, is_batched)
        # Its own plain call would perform the collectives in NumPy.
        return framework.primitives_reached(
            lambda *x: function.bound_to(*x)(), lane, is_batched, {axis: function.collective_lanes}
        )
    return set()


def _noted(findings: Findings, topic: str) -> set[str]:
    return {key for (_, name), page in findings.notes.items() if name == topic for key in page}


def coverage(findings: Findings) -> dict[str, list[str]]:
    """Those with a rule, by whether a sample reached them. Empty if the framework shows none."""
    with_rule, reached = _noted(findings, HAS_RULE), _noted(findings, REACHED)
    both = {"reached": sorted(with_rule & reached), "unreached": sorted(with_rule - reached)}
    return both if with_rule else {}
