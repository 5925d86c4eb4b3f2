"""What plain calls on the user's example show about a function."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, is_dataclass

import numpy as np

from . import _tree
from ._frameworks.base import Tensor
from ._function import Function
from ._host import DTYPE_NUMBERS, Host, Staged

NO_ALIAS = -1
ANY_ALIAS = -2

_REPEATS = 3


class UnverifiableError(Exception):
    """No loop could say what vmap should give."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


@dataclass(frozen=True)
class Behaviour:
    written: frozenset[int]
    # For each output: the input that it is always a view of, NO_ALIAS or ANY_ALIAS.
    aliases: tuple[int, ...]
    result: object  # on the example, as the function returned it


def describe_error(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"


def alias_of(function: Function, output: Tensor, inputs: Sequence[Tensor]) -> int:
    if function.framework.mutable:
        for index, tensor in enumerate(inputs):
            if function.framework.shares_memory(output, tensor):
                return index
    return NO_ALIAS


def _scattered(example: Host, *, permuted: bool) -> Staged:
    """The example with its axes reversed in memory, or else with a gap after each row and item."""
    shape = example.data.shape
    strides = [0] * len(shape)
    stride = 1 if permuted else 2
    for axis in range(len(shape)) if permuted else reversed(range(len(shape))):
        strides[axis] = stride
        stride = stride * shape[axis] + (not permuted)
    memory = memoryview(bytearray(stride * example.data.itemsize))
    staged = Staged((memory, DTYPE_NUMBERS[example.dtype], shape, tuple(strides), 0, 0))
    staged.host.data[...] = example.data
    return staged


def _promised_aliases(function: Function, plain: tuple[int, ...]) -> tuple[int, ...]:
    """Nothing declares a Python function's aliasing, so only what holds in every layout counts."""
    framework = function.framework
    examples = [framework.to_host(leaf.example) for leaf in function.leaves]
    promised = [
        ANY_ALIAS if alias != NO_ALIAS and examples[alias].data.size < 2 else alias
        for alias in plain
    ]
    for permuted in (True, False) if framework.mutable else ():
        inputs = [framework.from_staged(_scattered(e, permuted=permuted)) for e in examples]
        try:
            found = [alias_of(function, output, inputs) for output in function(*inputs)]
        except Exception:  # noqa: BLE001 - it needs its layout, so there is no telling
            return (ANY_ALIAS,) * len(plain)
        promised = [a if a == b else ANY_ALIAS for a, b in zip(promised, found)]
    return tuple(promised)


def _call(function: Function) -> tuple[list[Tensor], tuple[Tensor, ...], list[Host]]:
    inputs = function.fresh_inputs()
    try:
        outputs = function(*inputs)
        return inputs, outputs, [function.framework.to_host(o).copy() for o in outputs]
    except Exception as error:
        reason = f"it fails on the example itself, without vmap: {describe_error(error)}"
        raise UnverifiableError("unverified", reason) from error


def _written(function: Function, inputs: Sequence[Tensor]) -> frozenset[int]:
    to_host = function.framework.to_host
    return frozenset(
        index
        for index, (tensor, leaf) in enumerate(zip(inputs, function.leaves))
        if function.framework.counted_a_write(tensor)
        or not to_host(tensor).equals(to_host(leaf.example))
    )


def _reject_hidden_tensors(function: Function, result: object) -> None:
    """They would go uncompared, and a rule that is wrong in them would pass."""
    for _, leaf in _tree.leaves(result):
        members = (
            [getattr(leaf, field.name, None) for field in fields(leaf)]
            if is_dataclass(leaf)
            else []
        )
        members += getattr(leaf, "__dict__", {}).values()
        if not function.framework.is_tensor(leaf) and function.tensors_in(members):
            raise UnverifiableError(
                "unverified",
                f"it returns tensors inside a {type(leaf).__name__}, where they cannot be "
                "compared; return them in tuples, lists or dicts",
            )


def study(function: Function) -> Behaviour:
    framework = function.framework
    state = framework.random_state()
    inputs, outputs, results = _call(function)
    for _ in range(_REPEATS):
        again = _call(function)[2]
        if len(again) != len(results) or not all(map(Host.equals, again, results)):
            reason = (
                "it is random, or changes between calls: two equal calls gave different results"
            )
            raise UnverifiableError("nondeterministic", reason)
    if framework.random_state() != state:
        raise UnverifiableError("nondeterministic", "it is random: it draws random numbers")
    result = function.result_tree(*function.fresh_inputs())
    _reject_hidden_tensors(function, result)
    written = _written(function, inputs) if framework.mutable else frozenset()
    if not any(np.size(result.data) for result in results) and not written:
        raise UnverifiableError("unverified", "it returns no tensor with values to compare")
    aliases = tuple(alias_of(function, output, inputs) for output in outputs)
    return Behaviour(written, _promised_aliases(function, aliases), result)
