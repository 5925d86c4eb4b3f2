"""The stock patterns, each as the body of a rule and the conditions under which that runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .dialect import Dialect, LaneCall

POINTWISE = "pointwise"
ALONG_AXIS = "along an axis"
REDUCTION = "reduction"
LEADING = "leading axes"
FOLDED = "folded into its own batch axis"

_AXIS = re.compile(r"(\w+_)?(dims?|axis|axes|dimensions?)\d?")
RANKS, EMPTY_BATCH = "its ranks", "an empty batch"  # no parameter has such a name


class Guard(NamedTuple):
    """A condition under which the rule loops."""

    test: str
    words: str


@dataclass(frozen=True)
class Draft:
    call: LaneCall  # that it is made for
    pattern: str
    carried: tuple[str, ...]  # the tensors that get a batch axis; it loops if any other has one
    guards: Mapping[str, Guard]  # by what each is about; checks may show some to be needless

    def without(self, *topics: str) -> Draft:
        return replace(self, guards={x: self.guards[x] for x in self.guards if x not in topics})

    def always_looping(self) -> Draft:
        return replace(self, guards={"all": Guard("True", "")})

    @property
    def conditions(self) -> list[Guard]:
        shared = (name for name in self.call.tensors if name not in self.carried)
        on_dims = (Guard(f"{self._dim(name)} is not None", f"{name} is batched") for name in shared)
        return [*self.guards.values(), *on_dims]

    def _dim(self, name: str) -> str:
        return f"in_dims[{[p.name for p in self.call.parameters].index(name)}]"

    def _body(self, applying: str) -> Iterator[str]:
        for name in self.carried:
            dim = self._dim(name)
            if self.pattern == POINTWISE:
                yield f"{name} = back({name}, {dim})"
            else:
                move = "fold" if self.pattern == FOLDED else "front"
                yield f"{name} = {move}({name}, {dim}, size)"
        for name in _axes(self.call) if self.pattern in (ALONG_AXIS, REDUCTION) else ():
            if isinstance(self.call.values[name], int):
                yield f"{name} = {name} + ({name} >= 0)"
            else:
                yield f"{name} = tuple(i + (i >= 0) for i in {name})"
        yield f"result = {applying}"
        if self.pattern == FOLDED:
            yield "result = unfold(result, size)"
        if self.pattern == POINTWISE:
            yield "result = from_back(result)"

    def definition(self, dialect: Dialect) -> str:
        guard = " or ".join(condition.test for condition in self.conditions)
        return dialect.definition(
            self.call, guard, [*self._body(dialect.applying(self.call, "op"))]
        )


def _axes(call: LaneCall) -> list[str]:
    def names_some(value: object) -> bool:
        items = value if isinstance(value, (list, tuple)) else [value]
        return bool(items) and all(type(item) is int for item in items)

    return [name for name, x in call.values.items() if _AXIS.fullmatch(name) and names_some(x)]


def _is_literal(value: object) -> bool:
    with suppress(ValueError, SyntaxError):
        return bool(ast.literal_eval(repr(value)) == value)
    return False


def _pin(name: str, value: Any) -> Guard:
    """For any other value than this. One that has no literal is known by its text."""
    if value is None:
        return Guard(f"{name} is not None", f"{name} is given")
    if isinstance(value, bool):
        return Guard(f"not {name}" if value else name, f"{name} is {not value}")
    if _is_literal(value):
        return Guard(f"{name} != {value!r}", f"{name} is not {value!r}")
    return Guard(f"str({name}) != {str(value)!r}", f"{name} is not {value}")


def _guards(call: LaneCall) -> dict[str, Guard]:
    """They let through only what is like this call."""
    ranks = [call.values[name].ndim for name in call.tensors]
    guards = {
        EMPTY_BATCH: Guard("size == 0", "the batch is empty"),
        RANKS: Guard(f"ranks(args, in_dims) != {ranks}", f"the ranks are not {ranks}"),
    }
    return guards | {
        name: _pin(name, x) for name, x in call.values.items() if name not in call.tensors
    }


def is_spanned_by_checks(call: LaneCall, name: str) -> bool:
    """Of an argument. Any other integer or text may choose among modes, of which few are tried."""
    return name in _axes(call) or isinstance(call.values[name], (bool, float))


def _promotion_guard(call: LaneCall) -> Guard:
    """A batch axis gives a lane of rank 0 the say in the result's dtype that it did not have."""
    tensors = [call.values[name] for name in call.tensors]
    dtypes = [x.dtype for x in tensors]
    if len({*dtypes}) > 1 and any(x.ndim == 0 for x in tensors):
        return Guard(f"dtypes(args) != {dtypes}", f"the dtypes are not {dtypes}")
    return Guard(
        "(0 in ranks(args, in_dims) and len({*dtypes(args)}) > 1)",
        "a tensor has rank 0 and the dtypes differ",
    )


def _standing_guards(draft: Draft, *, has_weak_scalars: bool) -> dict[str, Guard]:
    """What no variation of the call shows, and so has to stay when the others are dropped."""
    call = draft.call
    optional = [p.name for p in call.parameters if p.is_optional and p.name in draft.carried]
    guards = {f"no {name}": Guard(f"{name} is None", f"{name} is None") for name in optional}
    for name in _axes(call) if draft.pattern != POINTWISE else ():
        is_list = not isinstance(call.values[name], int)
        if is_list or any(p.is_optional for p in call.parameters if p.name == name):
            guards[f"no {name}"] = Guard(
                f"not {name}" if is_list else f"{name} is None", f"{name} names no axis"
            )
        guards[f"low {name}"] = Guard(
            f"{f'min({name})' if is_list else name} < -ranks(args, in_dims)[0]",
            f"{name} would reach the batch axis",
        )
    may_lack_axes = draft.pattern == POINTWISE or any(not call.values[x].ndim for x in call.tensors)
    if has_weak_scalars and len(call.tensors) > 1 and may_lack_axes:
        guards["promoted dtypes"] = _promotion_guard(call)
    if draft.pattern == FOLDED and len(draft.carried) > 1:
        places = [i for i, p in enumerate(call.parameters) if p.name in draft.carried]
        guards["uneven"] = Guard(f"are_uneven(args, in_dims, {places})", "the first extents differ")
    return guards


def _carried_sets(call: LaneCall) -> list[tuple[str, ...]]:
    """All the tensors; those with the first one's first extent, or its rank; and that one alone."""
    shapes = {name: tuple(call.values[name].shape) for name in call.tensors}
    first = shapes[call.tensors[0]]
    sets = (
        tuple(shapes),
        tuple(name for name in shapes if shapes[name][:1] == first[:1]),
        tuple(name for name in shapes if len(shapes[name]) == len(first)),
        tuple(shapes)[:1],
    )
    return list(dict.fromkeys(sets))


def drafts_for(dialect: Dialect, call: LaneCall) -> Iterator[Draft]:
    """The likeliest and the most general first."""
    has_weak_scalars = dialect.function(call).framework.has_weak_scalars
    lowers_rank = "keepdim" in call.values or call.result_rank < call.values[call.tensors[0]].ndim
    on_axes = (REDUCTION if lowers_rank else ALONG_AXIS) if _axes(call) else LEADING
    for carried in _carried_sets(call):
        patterns = [POINTWISE] * (len(carried) == len(call.tensors) and not _axes(call)) + [on_axes]
        first_extents = {tuple(call.values[name].shape[:1]) for name in carried}
        if len(first_extents) == 1 and () not in first_extents:
            patterns.append(FOLDED)
        for pattern in patterns:
            draft = Draft(call, pattern, carried, _guards(call))
            standing = _standing_guards(draft, has_weak_scalars=has_weak_scalars)
            yield replace(draft, guards={**draft.guards, **standing})
