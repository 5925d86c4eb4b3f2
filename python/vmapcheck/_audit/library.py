"""Samples for a framework that ships none: the calls in its docstrings, and then guesses."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from inspect import Parameter
from typing import Any, ClassVar

from .. import _frameworks
from .._arrays.domain import DomainLike
from .._arrays.host import is_inexact
from .._check import make_sample
from .._examples import Call
from .._frameworks.base import Tensor
from .._functions.attributes import arguments_of
from .._functions.batching import Batching
from .._functions.example import UnverifiableError
from .._functions.function import Function
from .._functions.parameters import parameters_of, signatures_of
from .._functions.sample import Sample
from .guesses import AXIS_NAME, Guesser
from .primitives import reached_by
from .source import MOST_BATCHED, SMALL_ELEMENTS, SampleMaker, function_from

Callee = Callable[..., Any]


def _lookup(table: Mapping[str, Any], name: str) -> Any:
    return next((value for pattern, value in table.items() if re.fullmatch(pattern, name)), None)


def _features(function: Function) -> set[object]:
    tensors = {(i, x.dtype[0], min(x.data.ndim, 3)) for i, x in enumerate(function.examples)}
    others = (x for x in arguments_of(function) if not x.is_left_out)
    shapes = tuple(x.data.shape for x in function.examples)
    return {shapes, *tensors, *((x.path, repr(x.value)[:40]) for x in others)}


def _spread(functions: Sequence[Function]) -> Iterator[Function]:
    """The first has floats if any has, and so a derivative. Each of the others adds what is new,
    a primitive above all."""
    primitives = {function: reached_by(function) for function in functions}
    remaining = {function: _features(function) | primitives[function] for function in functions}
    seen: set[object] = set()

    def merit(function: Function) -> tuple[int, ...]:
        if seen:
            return bool(primitives[function] - seen), min(len(remaining[function] - seen), 2)
        has_floats = any(is_inexact(x.dtype) for x in function.examples)
        return bool(primitives[function]), has_floats, function.examples[0].data.ndim > 1

    while remaining and (not seen or any(own - seen for own in remaining.values())):
        best = max(remaining, key=merit)
        seen |= remaining.pop(best)
        yield best


class Library(ABC):
    """The public functions of one framework. Listing them runs none."""

    name: ClassVar[str]
    imports: ClassVar[str]
    # By name, the source of a function that uses what is no function of tensors alone, such as
    # indexing or control flow. Its arguments are guessed.
    idioms: ClassVar[Mapping[str, str]]
    # The keys of these two are patterns for names.
    left_out: ClassVar[Mapping[str, str]]  # with the reason
    domains: ClassVar[Mapping[str, Mapping[int, DomainLike]]]  # of each tensor, by its place

    def __init__(self) -> None:
        self.framework = _frameworks.load(self.name)

    @abstractmethod
    def functions(self) -> Mapping[str, Callee]: ...

    @abstractmethod
    def recorded(self, name: str) -> Iterable[Call]:
        """The calls of that function which the framework's docstrings make."""

    @abstractmethod
    def trace(self, function: Function) -> None:
        """Raises if the call is rejected. It computes nothing, and so is quick and cannot crash."""

    @abstractmethod
    def key(self) -> Tensor: ...

    def _by_position(self, fn: Callee, call: Call) -> Call:
        """Only a tensor that is given by position is batched."""
        _, later = parameters_of(self.framework, fn, call.args, call.kwargs)
        args, kwargs = [*call.args], {**call.kwargs}
        free = [p for p in later.values() if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
        while any(self.framework.is_tensor(kwargs.get(p.name)) for p in free):
            parameter = free.pop(0)
            args.append(kwargs.pop(parameter.name, parameter.default))
        return Call(*args, **kwargs)

    def _function(self, name: str, fn: Callee, call: Call) -> Function | None:
        """None unless the call is valid, and has a tensor to batch."""
        with suppress(Exception):
            call = self._by_position(fn, call)
            is_collective = any(x is AXIS_NAME for x in (*call.args, *call.kwargs.values()))
            batching = Batching(axis_name=AXIS_NAME if is_collective else None)
            function = Function(fn, call.args, call.kwargs, name, batching=batching)
            if 0 < sum(x.data.size for x in function.examples) <= SMALL_ELEMENTS:
                self.trace(function)
                return function
        return None

    def _sample(self, function: Function) -> Sample:
        names = [leaf.name for leaf in function.leaves]
        domains = _lookup(self.domains, function.name) or {}
        by_name = {names[i]: domain for i, domain in domains.items() if i < len(names)}
        return make_sample(function, names[MOST_BATCHED:], {**by_name})

    def _samples(self, name: str) -> list[Sample]:
        if reason := _lookup(self.left_out, name):
            raise UnverifiableError(reason)
        if name in self.idioms:
            fn, calls = function_from(f"{self.imports}\n\n{self.idioms[name]}\n"), []
        else:
            with self.framework.state_preserved(None):
                fn, calls = self.functions()[name], [*self.recorded(name)]
        function_of = partial(self._function, name, fn)
        guesser = Guesser(self.framework, self.key, name, lambda call: bool(function_of(call)))
        for signature in signatures_of(self.framework, fn):
            calls += guesser.guesses(signature)
        functions = list(filter(None, map(function_of, calls)))
        if not functions:
            raise UnverifiableError("no example or guess gives it a tensor to batch")
        return list(map(self._sample, _spread(functions)))

    def entries(self) -> dict[str, SampleMaker]:
        names = sorted({*self.functions(), *self.idioms})
        return {name: partial(self._samples, name) for name in names}
