"""A call as it is kept, and making its arguments again."""

from __future__ import annotations

import math
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from inspect import Parameter
from typing import Any

import numpy as np

from .._arrays.host import STORAGE, Host, is_inexact
from .._examples import Call
from .._frameworks.taps import Sketch, Taps
from .._functions.parameters import parameters_of
from .._objects.tree import Tree
from .holdings import held_by, is_array, opened
from .outline import Features
from .verdicts import Caller

_SAMPLE = 1024  # values, of a tensor that there is no room for
_WIDEST_ARGUMENT = 40


def _made_up(sketch: Sketch, *, is_tame: bool) -> Host:
    """Small positive numbers are in nearly every domain, and 0 is an index into anything.

    A tame matrix is positive definite, which more ops take, but which hides a transposition.
    """
    shape = sketch.shape
    if not is_inexact(sketch.dtype):
        return Host.of(sketch.dtype, np.zeros(shape))
    real, imaginary = np.random.default_rng(0).uniform(0.25, 0.95, (2, *shape))
    if is_tame and len(shape) > 1 and shape[-1] == shape[-2]:
        return Host.of(sketch.dtype, real @ real.swapaxes(-1, -2) / shape[-1] + np.eye(shape[-1]))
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

    def host(self, *, is_tame: bool) -> Host:
        if self.values is None:
            return _made_up(self.sketch, is_tame=is_tame)
        return Host(self.sketch.dtype, np.resize(self.values.data, self.sketch.shape))

    def __repr__(self) -> str:
        shape, dtype, _, device = self.sketch
        return f"{dtype}[{','.join(map(str, shape))}]" + f" on {device}" * bool(device)


def _brief(value: object) -> str:
    """`reprlib` outlives a `__repr__` that raises, as one may with copies for its tensors."""
    text = " ".join(re.sub(r"np\.\w+\((.*?)\)", r"\1", reprlib.repr(value)).split())
    return text if len(text) <= _WIDEST_ARGUMENT else f"{text[:_WIDEST_ARGUMENT]}..."


@dataclass(eq=False)
class Kept:
    taps: Taps
    function: Any
    arguments: tuple[Sequence[Any], Mapping[str, Any]]  # with a `_Copy` for each tensor
    copies: Sequence[_Copy]
    held_bytes: int  # of those, and of the NumPy arrays
    referred: Mapping[int, int]  # by id, the bytes of each array that is only referred to
    settings: Mapping[str, Any]
    features: Features
    caller: Caller

    @staticmethod
    def of(
        taps: Taps, function: Any, call: Call, features: Features, caller: Caller, room: int
    ) -> Kept:
        """`room` is the bytes that its values may take."""
        copies: list[_Copy] = []
        others, held = [function], 0

        def copied(leaf: Tree) -> object:
            nonlocal held
            value = leaf.value
            if sketch := taps.sketch(value):
                copies.append(new := _Copy(sketch, taps.values(value), room - held))
                held += new.values.data.nbytes if new.values else 0
                return new
            if isinstance(value, np.ndarray) and value.nbytes <= room - held:
                held += value.nbytes
                return copy(value)
            others.append(value)
            return value

        is_wanted = partial(is_array, taps.framework)
        arguments = opened(taps.framework, (list(call.args), call.kwargs), is_wanted).map(copied)
        arrays = held_by(others, is_wanted)
        if any(map(taps.framework.is_transient, arrays)):
            raise TypeError("it closes over a value of a transform's, which does not outlast that")
        referred = {id(array): array.nbytes for array in arrays}
        settings = taps.read_settings()
        return Kept(taps, function, arguments, copies, held, referred, settings, features, caller)

    @property
    def has_own_values(self) -> bool:
        return all(tensor.is_whole for tensor in self.copies)

    @property
    def merit(self) -> tuple[bool, bool, int]:
        """As an example. An extent of 0 or 1 hides faults, and a large one costs time."""
        extents = (extent for tensor in self.copies for extent in tensor.sketch.shape)
        size = sum(tensor.size for tensor in self.copies)
        return self.has_own_values, min(extents, default=0) > 1, -size

    def call_of(self, function: Any, *, is_tame: bool = False) -> Call:
        """With new tensors. Those that were passed by keyword go by position, to be batched."""

        def made(leaf: Tree) -> object:
            value = leaf.value
            if type(value) is not _Copy:
                return value
            return self.taps.made(value.sketch, value.host(is_tame=is_tame))

        framework = self.taps.framework
        args, kwargs = opened(framework, self.arguments, lambda x: type(x) is _Copy).map(made)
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
