"""PyTorch's ops, on the samples of its own OpInfo table.

Each sample becomes the source of a function of its tensors alone, so keyword tensors are batched
too, and a failure's script holds the very function that was checked.
"""

from __future__ import annotations

import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch.testing._internal.common_methods_invocations import op_db

from .._arrays.domain import DomainLike
from .._arrays.host import SHORT_NAMES
from .._check import make_sample
from .._functions.batching import Batching
from .._functions.example import UnverifiableError
from .._functions.function import Function
from .._functions.sample import Sample
from ._torch_quirks import (
    CALLS,
    DOMAINS,
    FINITE_ONLY,
    KEPT_INTEGERS,
    LEFT_OUT,
    UP_TO_SIGNS,
    VMAP_ITSELF,
)
from .source import MOST_BATCHED, SMALL_ELEMENTS, SampleMaker, function_from

OpInfo = Any

_DTYPES = (torch.float32, torch.int64, torch.complex64, torch.float64, torch.bool)
_MOST_CANDIDATES = 200
_MOST_SAMPLES = 64
# Beyond this, or `SMALL_ELEMENTS`, a sample is tried only if its op has no smaller one.
_FEW_IN_DIMS = 100

_LITERALS = (
    *(bool, int, str, slice, type(None), type(...)),
    *(torch.dtype, torch.layout, torch.memory_format),
)


class _UnspellableError(Exception):
    """An argument that neither a script nor the engine can hold, such as a sparse tensor."""


@dataclass
class _Call:
    tensors: list[torch.Tensor] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)

    def spell(self, value: object) -> str:
        """Its source, in which each tensor is a new parameter."""
        if isinstance(value, torch.Tensor):
            if value.layout is not torch.strided or str(value.dtype)[6:] not in SHORT_NAMES:
                raise _UnspellableError
            self.tensors.append(value.detach())
            return f"x{len(self.tensors) - 1}"
        if isinstance(value, (tuple, list)):
            items = ", ".join(map(self.spell, value))
            return (
                f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
            )
        if isinstance(value, np.generic):
            return self.spell(value.item())
        if isinstance(value, torch.device):
            return repr(str(value))
        if isinstance(value, float):
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        if isinstance(value, (complex, *_LITERALS)):
            return repr(value)
        raise _UnspellableError

    @property
    def elements(self) -> int:
        return sum(tensor.numel() for tensor in self.tensors)

    @property
    def in_dims(self) -> int:
        return math.prod(tensor.ndim + 2 for tensor in self.tensors[:MOST_BATCHED])

    @property
    def features(self) -> set[object]:
        ranks = tuple(min(tensor.ndim, 3) for tensor in self.tensors)
        return {*enumerate(self.arguments), *self.keywords, ("ranks", ranks), *enumerate(ranks)}


def _calls(op: OpInfo, device: str) -> Iterator[_Call]:
    kind = torch.device(device).type
    dtype = next((dtype for dtype in _DTYPES if op.supports_dtype(dtype, kind)), None)
    if dtype is None:
        raise UnverifiableError(f"it takes none of the usual dtypes on {kind}")
    for seed in (torch.manual_seed, random.seed, np.random.seed):
        seed(0)
    for sample in islice(op.sample_inputs(device, dtype), _MOST_CANDIDATES):
        call = _Call()
        try:
            call.arguments = [call.spell(value) for value in (sample.input, *sample.args)]
            call.keywords = [f"{key}={call.spell(value)}" for key, value in sample.kwargs.items()]
        except _UnspellableError:
            continue
        if call.tensors:
            yield call


def _spread(calls: Sequence[_Call]) -> Iterator[_Call]:
    """Small before large and full before empty; then each adds the most that is new."""
    seen: set[object] = set()

    def merit(call: _Call) -> tuple[float, ...]:
        excess = max(1, call.elements / SMALL_ELEMENTS, call.in_dims / _FEW_IN_DIMS)
        is_full = all(tensor.numel() for tensor in call.tensors)
        is_typical = bool(seen) or call.tensors[0].squeeze().ndim > 1
        return is_full, -excess, is_typical, len(call.features - seen), -call.in_dims

    remaining = list(calls)
    while remaining:
        best = remaining.pop(max(range(len(remaining)), key=lambda i: merit(remaining[i])))
        seen |= best.features
        yield best


def _callee(op: OpInfo) -> str:
    """The public function, where the table wraps it to seed it or to reorder its arguments."""
    if isinstance(op.op, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
        return f"torch.ops.{op.op}"
    name = op.name.removeprefix("torch.")
    for path in (name, f"Tensor.{name}", f"Tensor.{name}_"):
        with suppress(AttributeError):
            if callable(attrgetter(path)(torch)):
                return f"torch.{path}"
    raise UnverifiableError("it is no function of PyTorch's")


def _source(op: OpInfo, call: _Call) -> str:
    template = CALLS.get(op.full_name) or CALLS.get(op.name)
    if template:
        expression = template.format(*call.arguments, keywords=", ".join(call.keywords))
    else:
        expression = f"{_callee(op)}({', '.join(call.arguments + call.keywords)})"
    if op.name in UP_TO_SIGNS:
        expression = f"[factor.abs() for factor in {expression}]"
    parameters = ", ".join(f"x{i}" for i in range(len(call.tensors)))
    return f"import torch\n\n\ndef f({parameters}):\n    return {expression}\n"


def _kept(example: torch.Tensor, generator: np.random.Generator) -> torch.Tensor:
    return example


def _normal(example: torch.Tensor, generator: np.random.Generator) -> object:
    return generator.standard_normal(tuple(example.shape))


def _places(example: torch.Tensor, axes: int, generator: np.random.Generator) -> object:
    """No two in a plane are equal, since threads race to write to such a place."""
    count = math.prod(example.shape[-axes:])
    places = np.arange(max(count, int(example.max()) + 1))
    planes = generator.permuted(np.tile(places, (example.numel() // count, 1)), axis=1)
    return planes[:, :count].reshape(tuple(example.shape))


def _domains(op: OpInfo, call: _Call) -> dict[int | str, DomainLike]:
    """What a generator draws is never poisoned."""
    domains: dict[int | str, DomainLike] = {}
    low, _ = bounds = getattr(op, "domain", (None, None))
    if low is not None and call.tensors[0].is_floating_point():
        domains[0] = (low + 0.05, (low + 5 if bounds[1] is None else bounds[1]) - 0.05)
    for index, tensor in enumerate(call.tensors):
        is_structure = op.name in KEPT_INTEGERS and tensor.dtype in (torch.int32, torch.int64)
        # The time that a polynomial takes grows with its degree.
        if is_structure or ("_polynomial_" in op.name and index == 1):
            domains[index] = partial(_kept, tensor)
        elif index == 1 and (unpool := re.search(r"max_unpool(\d)d", op.name)):
            domains[index] = partial(_places, tensor, int(unpool[1]))
        elif op.name in FINITE_ONLY:
            domains[index] = partial(_normal, tensor)
        elif index in DOMAINS.get(op.name, {}):
            domains[index] = DOMAINS[op.name][index]
    return domains


def _draws(function: Function) -> bool:
    state = function.framework.random_state()
    with suppress(Exception):
        function(*function.fresh_inputs())
    return function.framework.random_state() != state


def _sample(op: OpInfo, call: _Call, randomness: str) -> Sample:
    make = partial(Function, function_from(_source(op, call)), call.tensors, name=op.full_name)
    if _draws(function := make()):
        function = make(batching=Batching(randomness))
    return make_sample(function, range(MOST_BATCHED, len(call.tensors)), _domains(op, call))


def _gives_no_values(sample: Sample) -> bool:
    """As a pad that crops all away does. A sample that raises is left for the check to report."""
    with suppress(Exception):
        return not any(map(torch.numel, sample.function(*sample.function.fresh_inputs())))
    return False


def _samples(op: OpInfo, device: str) -> list[Sample]:
    reason = LEFT_OUT.get(op.full_name) or LEFT_OUT.get(op.name)
    if reason:
        raise UnverifiableError(reason)
    calls = list(_calls(op, device))
    if not calls:
        raise UnverifiableError("it has no sample of dense tensors to batch")
    chosen = zip(islice(_spread(calls), _MOST_SAMPLES), cycle(("different", "same")))
    samples = [_sample(op, *pair) for pair in chosen]
    return sorted(samples, key=_gives_no_values)


def _samples_of_vmap(device: str) -> list[Sample]:
    example = torch.tensor([-2.0, 3.0], device=device)
    return [make_sample(Function(function_from(VMAP_ITSELF), [example]))]


def entries(device: str) -> Mapping[str, SampleMaker]:
    """vmap itself comes last, since it may corrupt the heap of its worker."""
    ops = {op.full_name: partial(_samples, op, device or "cpu") for op in op_db}
    return {**ops, "vmap": partial(_samples_of_vmap, device or "cpu")}
