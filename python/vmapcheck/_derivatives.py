"""A function's vjp and jvp, as functions to check in their own right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ._domain import Domain
from ._example import UnverifiableError, describe_error
from ._frameworks.base import Tensor
from ._function import Function, Leaf
from ._host import Host
from ._subject import Sample

Mode = Literal["vjp", "jvp"]
MODES: tuple[Mode, ...] = ("vjp", "jvp")
NO_DERIVATIVE = "no derivative"


class Derivative(Function):
    """Its leaves are the function's, then a cotangent for each inexact output or a tangent for each
    inexact input."""

    def __init__(self, primal: Function, mode: Mode) -> None:
        super().__init__(primal.fn, primal.args, primal.kwargs, f"{mode} of {primal.name}")
        self.primal = primal
        self.mode = mode
        inputs = primal.fresh_inputs()
        outputs = primal(*primal.fresh_inputs())
        self.primal_result = primal.result_tree(*primal.fresh_inputs())
        self.varied_inputs = primal.inexact(inputs)
        self.varied_outputs = primal.inexact(outputs)
        if not self.varied_inputs or not self.varied_outputs:
            raise UnverifiableError(
                "unverified", "grad=True needs floats among its inputs and outputs"
            )
        if mode == "vjp":
            like = {f"cotangent{i}": outputs[i] for i in self.varied_outputs}
        else:
            like = {f"tangent_{primal.leaves[i].name}": inputs[i] for i in self.varied_inputs}
        self.leaves = primal.leaves + [
            Leaf(name, len(primal.args) + i, self._ones_like(tensor))
            for i, (name, tensor) in enumerate(like.items())
        ]

    def _ones_like(self, tensor: Tensor) -> Tensor:
        host = self.framework.to_host(tensor)
        return self.framework.from_host(Host.of(host.dtype, np.ones(host.data.shape)))

    def result_tree(self, *tensors: Tensor) -> Any:
        count = len(self.primal.leaves)

        def of_varied(*varied: Tensor) -> tuple[Tensor, ...]:
            inputs = list(tensors[:count])
            for place, tensor in zip(self.varied_inputs, varied):
                inputs[place] = tensor
            outputs = self.primal(*inputs)
            return tuple(outputs[i] for i in self.varied_outputs)

        differentiate = self.framework.vjp if self.mode == "vjp" else self.framework.jvp
        return differentiate(of_varied, [tensors[i] for i in self.varied_inputs], tensors[count:])


def samples(sample: Sample, mode: Mode) -> Sequence[Sample]:
    try:
        derivative = Derivative(sample.function, mode)
    except UnverifiableError:
        raise
    except Exception as error:
        reason = f"it fails on the example itself, without vmap: {describe_error(error)}"
        raise UnverifiableError("unverified", reason) from error
    try:
        derivative(*derivative.fresh_inputs())
    except Exception as error:
        title = derivative.framework.title
        reason = f"{title} cannot take its {mode}, even without vmap: {describe_error(error)}"
        raise UnverifiableError(NO_DERIVATIVE, reason) from error
    added = range(len(sample.function.leaves), len(derivative.leaves))
    domains = {**sample.domains, **dict.fromkeys(added, Domain())}
    return [replace(sample, function=derivative, domains=domains, compare=None)]
