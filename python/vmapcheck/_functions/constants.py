"""The parts of a call that are never batched: those that may stay so, and those that may not."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Number

import numpy as np

from .function import Function, is_within
from .hidden import Hidden, hidden_in
from .sample import Sample

_PINNED = "pinned by `unbatched` or `in_dims`"


def _hidden(function: Function) -> list[Hidden]:
    return [hidden for tree in function.arguments for hidden in hidden_in(function.framework, tree)]


def _is_pinned(sample: Sample, path: str) -> bool:
    return any(is_within(path, pinned) for pinned in sample.pinned_paths)


def tensor_paths(function: Function) -> list[str]:
    """Of all that are in the positional arguments, within reach or not."""
    return [leaf.name for leaf in function.leaves] + [hidden.path for hidden in _hidden(function)]


def unreachable(sample: Sample) -> str | None:
    """Why the sample is refused: a rule that is wrong for a tensor out of reach would pass."""
    for hidden in _hidden(sample.function):
        if not _is_pinned(sample, hidden.path):
            is_opaque = hidden.holder.node is None and not sample.function.is_varied(hidden.holder)
            whole = hidden.holder.path if is_opaque else hidden.path
            return (
                f"{hidden}, so it cannot be batched; {hidden.remedy('pass')}, "
                f"or say that it is constant with unbatched={whole!r}"
            )
    return None


def _why_constant(sample: Sample, path: str, value: object) -> str:
    if _is_pinned(sample, path):
        return _PINNED
    if isinstance(value, (Number, np.generic)):
        return "a number, not a tensor"
    if isinstance(value, np.ndarray):
        return f"a NumPy array, which {sample.function.framework.title} does not batch"
    return "not a tensor"


def constants(sample: Sample, uniform: Iterable[str]) -> dict[str, str]:
    """Each path, with the reason. `uniform` has the leaves whose domain is a single value."""
    function = sample.function
    reasons = dict.fromkeys(uniform, "batched, but with one value in all lanes")
    reasons |= {function.leaves[i].name: _PINNED for i in sorted(sample.pinned)}
    for leaf in (leaf for argument in function.arguments for leaf in argument.leaves()):
        if leaf.value is not None and not function.is_varied(leaf):
            reasons[leaf.path] = _why_constant(sample, leaf.path, leaf.value)
    for hidden in _hidden(function):
        if hidden.holder.path not in reasons and _is_pinned(sample, hidden.path):
            reasons[hidden.path] = _PINNED
    for keyword in function.keywords.values():
        reasons |= {leaf.path: "a keyword argument" for leaf in keyword.leaves()}
    return reasons
