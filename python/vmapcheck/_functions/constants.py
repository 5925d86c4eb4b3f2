"""The parts of a call that are never batched: those that may stay so, and those that may not."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from numbers import Number

import numpy as np

from .attributes import Argument, arguments_of, is_same
from .function import Function, is_within
from .hidden import Hidden, hidden_in
from .sample import Sample

PINNED = "pinned by `unbatched` or `in_dims`"
UNIFORM = "batched, but with one value in all lanes"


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


def _why_constant(sample: Sample, argument: Argument) -> str:
    if _is_pinned(sample, argument.path):
        return PINNED
    if argument.is_left_out:
        return "left at its default"
    if argument.place >= len(sample.function.args):
        return "a keyword argument"
    if isinstance(argument.value, (Number, np.generic)):
        return "a number, not a tensor"
    if isinstance(argument.value, np.ndarray):
        return f"a NumPy array, which {sample.function.framework.title} does not batch"
    return "not a tensor"


def _constants_of(sample: Sample) -> dict[str, tuple[str, object]]:
    """Each name, with the reason and the value. A None in a tree is only a gap in it."""
    function = sample.function
    found: dict[str, tuple[str, object]] = {
        function.leaves[i].name: (PINNED, None) for i in sorted(sample.pinned)
    }
    arguments = arguments_of(function)
    for argument in arguments:
        if argument.value is not None or argument.parameter:
            found[argument.name] = _why_constant(sample, argument), argument.value
    for hidden in _hidden(function):
        is_listed = any(argument.path == hidden.holder.path for argument in arguments)
        if not is_listed and _is_pinned(sample, hidden.path):
            found[hidden.path] = PINNED, None
    return found


def constants(
    samples: Sequence[Sample], uniform: Iterable[str], varied: Container[str]
) -> dict[str, str]:
    """What had one value in all the calls, with the reason.

    `uniform` has the leaves whose domain is a single value, and `varied` the attributes that were.
    """
    batched = {leaf.name for sample in samples for leaf in sample.function.leaves}
    given = [item for sample in samples for item in _constants_of(sample).items()]
    reasons = dict.fromkeys(uniform, UNIFORM)
    for name, (reason, value) in given:
        others = (other for key, (_, other) in given if key == name)
        is_alike = len(samples) == 1 or all(is_same(value, other) for other in others)
        has_tensor = any(is_within(leaf, name) for leaf in batched)
        if reason == PINNED or (is_alike and name not in varied and not has_tensor):
            reasons[name] = reason
    return reasons
