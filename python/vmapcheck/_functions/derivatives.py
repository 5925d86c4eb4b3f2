"""A function's vjp and jvp, as functions to check in their own right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from .._arrays.domain import Domain
from .._arrays.host import Host
from .._frameworks.base import Tensor
from .._objects.tree import Tree
from .example import UnverifiableError, describe_error, on_the_example
from .function import Function, Leaf
from .sample import Sample

Mode = Literal["vjp", "jvp"]
Method = Literal["vjp", "taped_vjp", "jvp"]  # of the framework
MODES: tuple[Mode, ...] = ("vjp", "jvp")
NO_DERIVATIVE = "no derivative"


class Derivative(Function):
    """Its leaves are the function's, then a cotangent for each inexact output or a tangent for each
    inexact input."""

    def __init__(self, primal: Function, method: Method) -> None:
        mode = method.removeprefix("taped_")
        super().__init__(
            primal.fn,
            primal.args,
            primal.kwargs,
            f"{mode} of {primal.name}",
            batching=primal.batching,
        )
        self.primal = primal
        self.method = method
        with on_the_example():
            inputs = primal.fresh_inputs()
            self.primal_result = primal.result_tree(*primal.fresh_inputs())
            outputs = primal.tensors_in(self.primal_result)
            self.varied_inputs = primal.inexact(inputs)
            self.varied_outputs = primal.inexact(outputs)
        if not self.varied_inputs or not self.varied_outputs:
            raise UnverifiableError("grad=True needs floats among its inputs and outputs")
        if mode == "vjp":
            like = {f"cotangent{i}": outputs[i] for i in self.varied_outputs}
        else:
            like = {f"tangent_{primal.leaves[i].name}": inputs[i] for i in self.varied_inputs}
        # The function makes a reference from its values, by which it can be differentiated.
        values = [replace(p, example=self.framework.as_tensor(p.example)) for p in primal.leaves]
        self.leaves = values + [
            Leaf(name, len(primal.args) + i, self._ones_like(tensor))
            for i, (name, tensor) in enumerate(like.items())
        ]

    def _restore(self) -> None:
        self.primal.rewind()

    def _ones_like(self, tensor: Tensor) -> Tensor:
        host = self.framework.to_host(tensor)
        return self.framework.from_host(Host.of(host.dtype, np.ones(host.data.shape)))

    def _result_tree(self, *tensors: Tensor) -> Tree:
        count = len(self.primal.leaves)

        def of_varied(*varied: Tensor) -> tuple[Tensor, ...]:
            inputs = list(tensors[:count])
            for place, tensor in zip(self.varied_inputs, varied):
                inputs[place] = tensor
            outputs = self.primal(*inputs)
            return tuple(outputs[i] for i in self.varied_outputs)

        differentiate = getattr(self.framework, self.method)
        varied = [tensors[i] for i in self.varied_inputs]
        return self.framework.tree(differentiate(of_varied, varied, tensors[count:]), "result")


def _error_of(derivative: Derivative) -> Exception | None:
    try:
        derivative(*derivative.fresh_inputs())
    except Exception as error:  # noqa: BLE001 - any exception is the framework's answer
        return error
    return None


def _needs_tape(function: Function) -> bool:
    error = _error_of(Derivative(function, "vjp"))
    return bool(error and function.framework.needs_tape.search(str(error)))


def samples(sample: Sample, mode: Mode) -> Sequence[Sample]:
    function = sample.function
    function.rewind()
    is_taped = _needs_tape(function)
    if is_taped and mode == "jvp":
        reason = "a torch.library.custom_op has no forward mode, and its jvp is silently zero"
        raise UnverifiableError(reason, NO_DERIVATIVE)
    derivative = Derivative(function, "taped_vjp" if is_taped else mode)
    if error := _error_of(derivative):
        title = function.framework.title
        reason = f"{title} cannot take its {mode}, even without vmap: {describe_error(error)}"
        raise UnverifiableError(reason, NO_DERIVATIVE) from error
    count = len(function.leaves)
    domains = {**sample.domains, **dict.fromkeys(range(count, len(derivative.leaves)), Domain())}
    sample = replace(sample, function=derivative, domains=domains, compare=None)
    if is_taped:
        note = (
            f"only the cotangents of the {derivative.name} were batched, through "
            "torch.autograd.grad, since torch.func cannot differentiate a torch.library.custom_op"
        )
        sample = replace(sample, pinned=frozenset(range(count)), note=note)
    return [sample]
