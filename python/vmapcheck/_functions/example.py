"""What plain calls on the user's example show about a function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np

from .._arrays import layout
from .._arrays.host import Host
from .._engine import ANY_ALIAS, NO_ALIAS
from .._frameworks.base import Tensor
from .._objects.tree import Tree
from .function import Function
from .hidden import hidden_in
from .structure import Structure, structure_of

_REPEATS = 3
# The share of its digits that a result keeps from call to call, if atomics reorder its sums.
DIGITS_OF_ATOMICS = 0.5


class UnverifiableError(Exception):
    """No loop could say what vmap should give."""

    def __init__(self, reason: str, kind: str = "unverified") -> None:
        super().__init__(reason)
        self.kind = kind


@dataclass(frozen=True)
class Behaviour:
    written: frozenset[int]
    # For each output: the input that it is always a view of, NO_ALIAS or ANY_ALIAS.
    aliases: tuple[int, ...]
    result: Tree  # on the example
    structure: Structure  # of that result
    needs_strides: bool  # on dense copies of the example it fails, or gives something else
    made_bytes: int  # of the tensors that a call makes, or 0 if that is not known


@dataclass(frozen=True)
class _Call:
    inputs: Sequence[Tensor]
    result: Tree
    structure: Structure
    outputs: tuple[Tensor, ...]
    values: list[Host]  # of the outputs


def describe_error(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"


def _packed(shape: Sequence[int], gap: int = 0) -> list[int]:
    """Row-major strides, with so many elements to spare after each item and each row."""
    strides = accumulate(reversed(shape), lambda stride, n: stride * n + gap, initial=1 + gap)
    return [*strides][-2::-1]


# From a shape to strides: dense, with the axes reversed in memory, and with gaps.
_LAYOUTS: Sequence[Callable[[Sequence[int]], list[int]]] = (
    _packed,
    lambda shape: _packed(shape[::-1])[::-1],
    partial(_packed, gap=1),
)


def _matrices_by_columns(shape: Sequence[int]) -> list[int]:
    """As LAPACK takes a stack of them. Up to rank 2 that is one of the other layouts."""
    strides = _packed([*shape[:-2], *shape[-2:][::-1]])
    return [*strides[:-2], *strides[-2:][::-1]]


def _promised_aliases(function: Function, plain: tuple[int, ...]) -> tuple[int, ...]:
    """Nothing declares a Python function's aliasing, so only what holds in every layout counts."""
    if not function.has_own_aliasing:
        return (ANY_ALIAS,) * len(plain)
    framework, examples = function.framework, function.examples
    may_copy = function.batching.vmap is not None  # as one does that works in chunks
    promised = [
        ANY_ALIAS if alias != NO_ALIAS and (may_copy or examples[alias].data.size < 2) else alias
        for alias in plain
    ]
    has_stack = any(x.data.ndim > 2 for x in examples)
    for lay_out in [*_LAYOUTS, *[_matrices_by_columns] * has_stack] if framework.mutable else ():
        arrays = (layout.staged_with(x, lay_out(x.data.shape)) for x in examples)
        inputs = function.wrapped(map(framework.from_strided, arrays))
        try:
            found = framework.aliases_of(function(*inputs), inputs)
        except Exception:  # noqa: BLE001 - it needs its layout, so there is no telling
            return (ANY_ALIAS,) * len(plain)
        promised = [a if a == b else ANY_ALIAS for a, b in zip(promised, found)]
    return tuple(promised)


@contextmanager
def on_the_example() -> Iterator[None]:
    """An error in a plain call on the example leaves the function unverifiable."""
    try:
        yield
    except Exception as error:
        reason = f"it fails on the example itself, without vmap: {describe_error(error)}"
        if isinstance(error, NameError) and "unbound axis name" in str(error):
            reason += "; if vmap is to bind that name, give it as axis_name="
        raise UnverifiableError(reason) from error


def _call(function: Function, inputs: Sequence[Tensor]) -> _Call:
    with on_the_example():
        result = function.result_tree(*inputs)
        outputs = function.tensors_in(result)
        values = [function.framework.to_host(output).copy() for output in outputs]
    return _Call(inputs, result, structure_of(function, result), outputs, values)


def _written(function: Function, inputs: Sequence[Tensor]) -> frozenset[int]:
    framework = function.framework
    changed = {
        index
        for index, (tensor, example) in enumerate(zip(inputs, function.examples))
        if (framework.mutable or framework.is_reference(tensor))
        and (framework.counted_a_write(tensor) or not framework.to_host(tensor).equals(example))
    }
    return frozenset(changed | framework.declared_writes(function, function.fresh_inputs()))


def _random(function: Function, evidence: str) -> UnverifiableError:
    remedies = {
        "torch": 'if it is meant to be random, pass randomness="different" or "same"',
        "mlx": 'pass a key as an argument, or randomness="same", since all lanes share other draws',
        "jax": "draw from a key that is an argument; randomness= is not for JAX",
    }
    return UnverifiableError(f"{evidence}; {remedies[function.framework.name]}", "nondeterministic")


def _require_repeatable(function: Function, first: _Call, random_state: object) -> None:
    are_alike: Callable[[Host, Host], bool] = Host.equals
    if function.framework.is_on_gpu:
        are_alike = partial(Host.is_rounded_like, digits=DIGITS_OF_ATOMICS)
    for _ in range(_REPEATS if function.origin is function else 1):
        again = _call(function, function.fresh_inputs())
        if again.structure != first.structure or not all(
            map(are_alike, again.values, first.values)
        ):
            reason = (
                "it is random, or changes between calls: two equal calls gave different results"
            )
            raise _random(function, reason)
    if function.framework.random_state() != random_state:
        raise _random(function, "it is random: it draws random numbers")


def _require_results_in_sight(function: Function) -> None:
    """A hidden tensor would go uncompared. One that two calls share was made by neither."""
    first, second = (
        list(hidden_in(function.framework, _call(function, function.fresh_inputs()).result))
        for _ in range(2)
    )
    shared = {id(hidden.tensor) for hidden in first}
    for hidden in second:
        if id(hidden.tensor) not in shared:
            reason = f"{hidden}, so it cannot be compared; {hidden.remedy('return')}"
            raise UnverifiableError(reason)


def _needs_strides(function: Function, plain: _Call) -> bool:
    if not any(map(layout.is_strided, function.examples)):
        return False
    inputs = function.wrapped(map(function.framework.from_host, function.examples))
    try:
        dense = _call(function, inputs)
    except UnverifiableError:
        return True
    return (
        dense.structure != plain.structure
        or not (function.batching.randomness or all(map(Host.is_near, plain.values, dense.values)))
        or _written(function, dense.inputs) != _written(function, plain.inputs)
    )


def made_bytes(function: Function) -> int:
    try:
        return function.framework.made_bytes(function, function.fresh_inputs())
    except Exception:  # noqa: BLE001 - it can be run, but not watched or traced
        return 0


def study(function: Function) -> Behaviour:
    framework = function.framework
    state = framework.random_state()
    plain = _call(function, function.fresh_inputs())
    if not function.batching.randomness:
        _require_repeatable(function, plain, state)
    if function.origin is function:  # a derivative gives a tuple of tensors
        _require_results_in_sight(function)
    written = _written(function, plain.inputs)
    if written and function.collective_lanes:
        raise UnverifiableError("with axis_name=, it must return its results, and write to no Ref")
    if not any(np.size(values.data) for values in plain.values) and not written:
        raise UnverifiableError("it returns no tensor with values to compare")
    aliases = tuple(framework.aliases_of(plain.outputs, plain.inputs))
    return Behaviour(
        written,
        _promised_aliases(function, aliases),
        plain.result,
        plain.structure,
        _needs_strides(function, plain),
        made_bytes(function),
    )


def glance(function: Function, example: Behaviour) -> tuple[Behaviour, list[Host]]:
    """One call on a variation of an example that has been studied. Also gives its outputs."""
    function.rewind()
    with on_the_example():
        inputs = function.fresh_inputs()
    plain = _call(function, inputs)
    written = _written(function, inputs)
    return replace(example, written=written, result=plain.result), plain.values
