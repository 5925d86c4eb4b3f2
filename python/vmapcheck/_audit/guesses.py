"""Calls that are made up from a function's signature, for the many that have few examples or none.

A parameter's name and type suggest some values, and the function says which of them it takes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter
from itertools import chain, islice, takewhile
from typing import Any

import numpy as np

from .._arrays.host import Host
from .._examples import Call
from .._frameworks.base import Framework, Tensor

Shape = tuple[int, ...]

AXIS_NAME = "lanes"

# Each round looks for one call whose leading tensor has this dtype, and if it can this shape.
_ROUNDS: Sequence[tuple[str, Shape]] = (
    ("f32", (3, 4)),
    ("f32", (2, 3, 4)),
    ("i32", (3, 4)),
    ("c64", (3, 4)),
    ("f32", (4,)),
    ("u32", (4,)),
    ("bool", (3, 4)),
)
_OTHER_SHAPES = ((3, 3), (4,), (2, 3, 4), (2, 3, 4, 2), (1, 2, 3, 4, 2), (), (3,), (2, 64))
_MOST_TRIES = 48  # for one shape of the leading tensor

_INDEX = re.compile(r"(\w+_)?(indices|index|idx|ids|targets|pivots)")
_FLAGS = re.compile(r"cond(ition)?|pred|which|mask")
_NEEDS_DEFINITE = re.compile(r"chol|eig\w*h$|multivariate")
# Parameters that have a default, which would leave a part of the rule untried, or be very large,
# or make the result's shape depend on values.
_WORTH_GIVING = ("axis", "key", "n_fft", "num_segments", "shape", "size")

# For what is no tensor. The first pattern to match "NAME: TYPE" counts.
_VALUES: Mapping[str, Sequence[object]] = {
    r"axis_name:": [AXIS_NAME],
    r"(axes|\w*dimensions|permutation):": [(1,), (0,), (1, 0), (2, 0, 1)],
    r"axis: .*\b(Sequence|tuple|Axis)\b": [-1, (0, 1), 0, 1],
    r"(\w*axis\d?|dimension|source|destination):": [-1, 0, 1],
    r"(\w*shape|\w*sizes?|reps|\w*strides|fft_lengths):": [(3, 4), (2,), (2, 3, 4), (2, -1), 2],
    r"\w*dtype:": ["f16", "i32", "f32"],
    r"padding:": ["SAME", "VALID"],
    r"\w+: (<class ')?(bool)\b": [False, True],
    r"\w+: (<class ')?(int|DimSize)\b": [2, 1, 4],
    r"\w+: (<class ')?(float)\b": [0.5],
}


@dataclass(frozen=True)
class Guesser:
    framework: Framework
    key: Callable[[], Tensor]
    name: str
    takes: Callable[[Call], bool]

    def _tensor(self, dtype: str, shape: Shape, seed: int) -> Tensor:
        rng = np.random.default_rng(seed)
        values: Any = rng.uniform(-2, 2, shape).round(2)
        if dtype == "c64":
            values = values + 1j * rng.uniform(-2, 2, shape).round(2)
        elif dtype == "bool":
            values = values > 0
        elif dtype != "f32":
            values = rng.integers(1, 10, shape)
        if len(shape) > 1 and shape[-1] == shape[-2] and dtype in ("f32", "c64"):
            if _NEEDS_DEFINITE.search(self.name):
                values = values @ values.conj().swapaxes(-1, -2)
            values = values + 5 * np.eye(shape[-1])
        return self.framework.from_host(Host.of(dtype, values))

    def _indices(self, shape: Shape) -> Tensor:
        return self.framework.from_host(Host.of("i32", np.resize([1, 0], shape)))

    def _options(self, parameter: Parameter, place: int, dtype: str, shape: Shape) -> list[Any]:
        """`place` counts the tensors before it; any that follows the first has a related shape."""
        name, declared = parameter.name, f"{parameter.name}: {parameter.annotation}"
        factor, kernel = (*shape[:-2], *shape[-1:], 2), (3, *[2] * (len(shape) - 2), *shape[-1:])
        related = [shape, factor, shape[-1:], kernel, (), shape[:1]]
        shapes = list(dict.fromkeys(related)) if place else [shape]
        if name == "key":
            return [self.key()]
        if _INDEX.fullmatch(name):
            return [self._indices(x) for x in ((2,), (*shape[:-1], 2), (), shape[:-1], shape)]
        if _FLAGS.fullmatch(name):
            return [self._tensor("bool", x, place) for x in (shape, ())]
        for pattern, values in _VALUES.items():
            if re.match(pattern, declared):
                is_dtype = name.endswith("dtype")
                return [self._tensor(str(x), (), 0).dtype if is_dtype else x for x in values]
        if re.search(r": \W*(list|Sequence)\[", declared):
            return [[self._tensor(dtype, shape, seed) for seed in range(2)]]
        return [self._tensor(dtype, x, place) for x in shapes]

    def _calls(
        self, parameters: Sequence[Parameter], dtype: str, shape: Shape, turn: int
    ) -> Iterator[Call]:
        options, place = list[list[Any]](), 0
        for parameter in parameters:
            values = self._options(parameter, place, dtype, shape)
            place += any(map(self.framework.is_tensor, values)) and parameter.name != "key"
            is_repeated = bool(options) and {*map(id, options[-1])} == {*map(id, values)}
            first = (turn + is_repeated) % len(values)  # so that two axes differ
            options.append([*values[first:], *values[:first]])
        for choice in islice(_likeliest_first(options), _MOST_TRIES):
            pairs = list(zip(parameters, choice))
            given = [x for p, x in takewhile(lambda pair: _is_positional(pair[0]), pairs)]
            yield Call(*given, **{p.name: x for p, x in pairs[len(given) :]})

    def guesses(self, signature: Sequence[Parameter]) -> Iterator[Call]:
        named = [p for p in signature if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        many = [Parameter(f"x{i}", Parameter.POSITIONAL_ONLY) for i in range(2)]
        chosen = [p for p in named if p.default is p.empty or p.name in _WORTH_GIVING]
        if signature and signature[0].kind is Parameter.VAR_POSITIONAL:
            chosen = many + chosen
        for turn, (dtype, preferred) in enumerate(_ROUNDS):
            shapes = dict.fromkeys((preferred, *_OTHER_SHAPES))
            calls = chain.from_iterable(self._calls(chosen, dtype, x, turn) for x in shapes)
            yield from islice(filter(self.takes, calls), 1)


def _is_positional(parameter: Parameter) -> bool:
    return parameter.default is parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY


def _likeliest_first(options: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """Their product, in order of the sum of the places."""

    def summing_to(total: int, rest: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
        if not rest:
            yield from [()] * (total == 0)
            return
        for place, value in enumerate(rest[0][: total + 1]):
            yield from ((value, *others) for others in summing_to(total - place, rest[1:]))

    for total in range(sum(map(len, options)) + 1):
        yield from summing_to(total, options)
