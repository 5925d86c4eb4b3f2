"""A call as it is kept, and making its arguments again."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

import numpy as np

from .._arrays.host import STORAGE, Host, is_inexact
from .._examples import Call
from .._frameworks.taps import Sketch, Taps
from .._functions.parameters import parameters_of
from .._objects.tree import Tree
from .outline import Features
from .verdicts import Caller

_SAMPLE = 1024  # values, of a tensor that there is no room for
_WIDEST_ARGUMENT = 40


def _made_up(sketch: Sketch) -> Host:
    """Small positive numbers are in nearly every domain, and 0 is an index into anything."""
    if not is_inexact(sketch.dtype):
        return Host.of(sketch.dtype, np.zeros(sketch.shape))
    real, imaginary = np.random.default_rng(0).uniform(0.25, 0.95, (2, *sketch.shape))
    return Host.of(sketch.dtype, real + 1j * imaginary if sketch.dtype[0] == "c" else real)


class _Copy:
    """Of a tensor. Its values are all of them, the first few, or None."""

    def __init__(self, sketch: Sketch, values: Host | None, room: int) -> None:
        self.sketch = sketch
        self.size = math.prod(sketch.shape) * STORAGE[sketch.dtype].itemsize
        self.is_whole = not self.size or (values is not None and self.size <= room)
        self.values = values and Host(
            values.dtype, values.data.copy() if self.is_whole else values.data.flat[:_SAMPLE]
        )

    def host(self) -> Host:
        if self.values is None:
            return _made_up(self.sketch)
        return Host(self.sketch.dtype, np.resize(self.values.data, self.sketch.shape))

    def __repr__(self) -> str:
        return f"{self.sketch.dtype}[{','.join(map(str, self.sketch.shape))}]"


def _brief(value: object) -> str:
    text = " ".join(re.sub(r"np\.\w+\((.*?)\)", r"\1", repr(value)).split())
    return text if len(text) <= _WIDEST_ARGUMENT else f"{text[:_WIDEST_ARGUMENT]}..."


@dataclass(eq=False)
class Kept:
    taps: Taps
    function: Any
    arguments: tuple[Sequence[Any], Mapping[str, Any]]  # with a `_Copy` for each tensor
    copies: Sequence[_Copy]
    held_bytes: int
    settings: Mapping[str, Any]
    features: Features
    caller: Caller

    @staticmethod
    def of(
        taps: Taps, function: Any, call: Call, features: Features, caller: Caller, room: int
    ) -> Kept:
        """`room` is the bytes that its values may take."""
        copies: list[_Copy] = []
        held = 0

        def copied(leaf: Tree) -> object:
            nonlocal held
            if sketch := taps.sketch(leaf.value):
                copies.append(new := _Copy(sketch, taps.values(leaf.value), room - held))
                held += new.values.data.nbytes if new.values else 0
                return new
            if isinstance(leaf.value, np.ndarray):
                held += leaf.value.nbytes
                return copy(leaf.value)
            return leaf.value

        arguments = taps.framework.tree((list(call.args), call.kwargs)).map(copied)
        return Kept(taps, function, arguments, copies, held, taps.read_settings(), features, caller)

    @property
    def has_own_values(self) -> bool:
        return all(tensor.is_whole for tensor in self.copies)

    @property
    def merit(self) -> tuple[bool, bool, int]:
        """As an example. An extent of 0 or 1 hides faults, and a large one costs time."""
        extents = (extent for tensor in self.copies for extent in tensor.sketch.shape)
        size = sum(tensor.size for tensor in self.copies)
        return self.has_own_values, min(extents, default=0) > 1, -size

    def call_of(self, function: Any) -> Call:
        """With new tensors. Those that were passed by keyword go by position, to be batched."""

        def made(leaf: Tree) -> object:
            value = leaf.value
            return self.taps.made(value.sketch, value.host()) if type(value) is _Copy else value

        framework = self.taps.framework
        args, kwargs = framework.tree(self.arguments).map(made)
        rest = parameters_of(framework, function, args, kwargs)[1].values()
        free = [p for p in rest if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
        while any(
            framework.is_tensor(leaf.value)
            for parameter in free
            for leaf in framework.tree(kwargs.get(parameter.name)).leaves()
        ):
            parameter = free.pop(0)
            args.append(kwargs.pop(parameter.name, parameter.default))
        return Call(*args, **kwargs)

    @contextmanager
    def as_it_was_set(self) -> Iterator[None]:
        present = self.taps.read_settings()
        self.taps.framework.adopt_settings(self.settings)
        try:
            yield
        finally:
            self.taps.framework.adopt_settings(present)

    def __str__(self) -> str:
        args, kwargs = self.arguments
        keywords = (f"{key}={_brief(value)}" for key, value in kwargs.items())
        return f"({', '.join([*map(_brief, args), *keywords])})"
