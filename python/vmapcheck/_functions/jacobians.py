"""The framework's own `jacrev`, `jacfwd` and `hessian`, held against one derivative at a time.

Each is a vmap over a basis, which also asks that the function's own result comes out unbatched. The
plain call here loops over a few vectors of that basis. Under vmap the whole Jacobian is formed, and
the same few parts are taken from it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from .._arrays.host import Host
from .._frameworks.base import Tensor
from .._objects.tree import Tree
from .derivatives import Derivative, Derived
from .function import Function
from .levels import batch

Kind = Literal["jacrev", "jacfwd", "hessian"]


class Jacobian(Derived):
    """For a Hessian, the primal is a vjp: the gradient of the outputs times their cotangents."""

    def __init__(
        self,
        primal: Function,
        kind: Kind,
        inputs: Sequence[int] | None = None,
        outputs: Sequence[int] | None = None,
    ) -> None:
        super().__init__(primal, f"{kind} of {primal.name}", inputs, outputs)
        self.kind = kind
        self.under = partial(batch, self.framework, self._at_once, batching=self.batching)
        # The tensors that the basis is of.
        tensors = [self.leaves[i].example for i in self.varied_inputs]
        if kind == "jacrev":
            tensors = [self.primal_outputs[i] for i in self.varied_outputs]
        self.spanned = list(map(self.framework.to_host, tensors))
        # Of its first, middle and last vector: the tensor that has the 1, and the index of that.
        ends = np.cumsum([host.data.size for host in self.spanned])
        self.picks: list[tuple[int, tuple[int, ...]]] = []
        for number in sorted({0, ends[-1] // 2, ends[-1] - 1}):
            place = int(np.searchsorted(ends, number, "right"))
            shape = self.spanned[place].data.shape
            index = np.unravel_index(number - ends[place] + math.prod(shape), shape)
            self.picks.append((place, tuple(map(int, index))))

    def of(self, origin: Function, outputs: Sequence[int] | None = None) -> Jacobian:
        if isinstance(self.primal, Derivative):
            gradient = self.primal.of(origin, outputs)
            return Jacobian(gradient, self.kind, gradient.varied_inputs)
        return Jacobian(origin, self.kind, outputs=outputs)

    def basis_vector(self, place: int, index: tuple[int, ...]) -> list[Host]:
        arrays = [np.zeros(host.data.shape) for host in self.spanned]
        arrays[place][index] = 1
        return [Host.of(host.dtype, array) for host, array in zip(self.spanned, arrays)]

    def _result_tree(self, *tensors: Tensor) -> Tree:
        framework, parts = self.framework, list[Tensor]()
        derive = framework.vjp if self.kind == "jacrev" else framework.jvp
        for pick in self.picks:
            self.primal.rewind()
            vector = list(map(framework.from_host, self.basis_vector(*pick)))
            parts += derive(*self.narrowed(self.primal, tensors), vector)
        return framework.tree(tuple(parts), "result")

    def _at_once(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        function, varied = self.narrowed(self.primal, tensors)
        if isinstance(self.primal, Derivative):
            outputs, _ = self.primal.narrowed(self.origin, tensors)
            weights = tensors[len(self.origin.leaves) :]

            def function(*varied: Tensor) -> Tensor:
                return sum((y * weight).sum() for y, weight in zip(outputs(*varied), weights))

        blocks = self.framework.jacobian(self.kind, function, varied)
        if self.kind == "jacrev":
            return tuple(block[index] for place, index in self.picks for block in blocks[place])
        return tuple(row[place][(..., *index)] for place, index in self.picks for row in blocks)
