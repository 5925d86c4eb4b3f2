"""A function's vjp and jvp, as functions to check in their own right.

The engine holds what a function gives under vmap against a loop of its plain calls. A derivative
has one plain call, and two ways to meet vmap: vmap may be outside it, or between it and the
function.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from .._arrays.host import Host
from .._frameworks.base import Flat, Framework, Tensor
from .._objects.tree import Tree
from .example import on_the_example
from .function import Function, Leaf
from .levels import Level, batch

Method = Literal["vjp", "taped_vjp", "jvp"]  # of the framework
# For each level: the number of lanes, and the position of their axis if there is one.
Axes = Sequence[tuple[int, int | None]]


def axes_of(levels: Sequence[Level], leaf: int | None) -> Axes:
    """Those of a leaf, or for None those of an output whose out-dims are 0."""
    return [(level.size, 0 if leaf is None else level.in_dims[leaf]) for level in levels]


def lanes_first(framework: Framework, tensor: Tensor, axes: Axes) -> Tensor:
    """With an axis in front for each level. A tensor that its lanes share is repeated."""
    for depth, (size, dim) in enumerate(axes):
        if dim is None:
            shape = (*tensor.shape[:depth], size, *tensor.shape[depth:])
            tensor = framework.arrays.broadcast_to(tensor[(*[slice(None)] * depth, None)], shape)
        elif dim:
            tensor = framework.arrays.moveaxis(tensor, dim + depth * (dim > 0), depth)
    return tensor


def _at_out_dims(framework: Framework, tensor: Tensor, dims: Sequence[int]) -> Tensor:
    for depth, dim in reversed(list(enumerate(dims))):
        tensor = (
            framework.arrays.moveaxis(tensor, depth, dim + depth * (dim > 0)) if dim else tensor
        )
    return tensor


class Derived(Function):
    """It differentiates some outputs of its primal by some inputs. Its first leaves are those of
    the primal."""

    def __init__(
        self,
        primal: Function,
        name: str,
        inputs: Sequence[int] | None = None,
        outputs: Sequence[int] | None = None,
    ) -> None:
        """By default it takes all that hold floats or complex numbers."""
        super().__init__(primal.fn, primal.args, primal.kwargs, name, batching=primal.batching)
        self.primal = primal
        if self.compiler:
            self.compiler.share_ops_with(primal.compiler)
        with on_the_example():
            self.primal_result = primal.result_tree(*(given := primal.fresh_inputs()))
            self.primal_outputs = primal.tensors_in(self.primal_result)
            self.varied_inputs = list(inputs or primal.inexact(primal.fresh_inputs()))
            self.varied_outputs = list(outputs or primal.inexact(self.primal_outputs))
        # PyTorch differentiates by no tensor that is written to, so those are copied.
        self.copied = {i for i, x in enumerate(given) if self.framework.counted_a_write(x)}
        # The function makes a reference from its values, by which it can be differentiated.
        self.leaves = [
            replace(leaf, example=self.framework.as_tensor(leaf.example)) for leaf in primal.leaves
        ]

    @property
    def origin(self) -> Function:
        return self.primal.origin

    def of(self, origin: Function, outputs: Sequence[int] | None = None) -> Derived:
        """The same derivative of another function, by all its inputs."""
        raise NotImplementedError

    def _restore(self) -> None:
        self.primal.has_run_rules, self.has_run_rules = self.has_run_rules, False
        self.primal.rewind()

    def call_primal(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return self.primal(*(x.clone() if i in self.copied else x for i, x in enumerate(tensors)))

    def narrowed(self, primal: Flat, tensors: Sequence[Tensor]) -> tuple[Flat, list[Tensor]]:
        """The primal from its varied inputs to its varied outputs, and those inputs."""

        def of_varied(*varied: Tensor) -> tuple[Tensor, ...]:
            given = dict(zip(self.varied_inputs, varied))
            outputs = primal(*(given.get(i, tensors[i]) for i in range(len(self.primal.leaves))))
            return tuple(outputs[i] for i in self.varied_outputs)

        return of_varied, [tensors[i] for i in self.varied_inputs]


class Derivative(Derived):
    """After the primal's leaves come its vectors: a cotangent for each varied output, or a tangent
    for each varied input."""

    def __init__(
        self,
        primal: Function,
        method: Method,
        inputs: Sequence[int] | None = None,
        outputs: Sequence[int] | None = None,
    ) -> None:
        super().__init__(
            primal, f"{method.removeprefix('taped_')} of {primal.name}", inputs, outputs
        )
        self.method = method
        # PyTorch passes a tangent on as it is if even the size of its storage fits, else copies it.
        self.has_own_aliasing = method != "jvp"
        # A vector or an output belongs to a leaf, whose shape it has, or else to an output of the
        # origin. These give the leaf, or None.
        of_inputs: list[int | None] = [*self.varied_inputs]
        of_outputs = [
            primal.output_leaves[i] if isinstance(primal, Derivative) else None
            for i in self.varied_outputs
        ]
        self.vector_leaves: list[int | None] = of_inputs if method == "jvp" else of_outputs
        self.output_leaves: list[int | None] = of_outputs if method == "jvp" else of_inputs
        if method == "jvp":
            like = {
                f"tangent_{self.leaves[i].name}": self.leaves[i].example for i in self.varied_inputs
            }
        else:
            like = {f"cotangent{i}": self.primal_outputs[i] for i in self.varied_outputs}
        prefix, first = "second_" * isinstance(primal, Derivative), self.leaves[-1].argument + 1
        self.leaves += [
            Leaf(prefix + name, first + i, self._ones_like(tensor))
            for i, (name, tensor) in enumerate(like.items())
        ]

    def of(self, origin: Function, outputs: Sequence[int] | None = None) -> Derivative:
        if isinstance(self.primal, Derivative):
            return type(self)(self.primal.of(origin, outputs), self.method)
        return type(self)(origin, self.method, outputs=outputs)

    def _ones_like(self, tensor: Tensor) -> Tensor:
        host = self.framework.to_host(tensor)
        ones = self.framework.from_host(Host.of(host.dtype, np.ones(host.data.shape)))
        return self.framework.placed(ones, tensor)

    def derive(self, primal: Flat, tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
        vectors = tensors[len(self.primal.leaves) :]
        return tuple(getattr(self.framework, self.method)(*self.narrowed(primal, tensors), vectors))

    def _result_tree(self, *tensors: Tensor) -> Tree:
        return self.framework.tree(self.derive(self.call_primal, tensors), "result")


class DerivativeOfVmap(Derivative):
    """A vector that belongs to a leaf must be batched as that is. The gradient of a leaf that the
    lanes share is the sum of theirs, and each lane is given that."""

    def __init__(
        self,
        primal: Function,
        method: Method,
        inputs: Sequence[int] | None = None,
        outputs: Sequence[int] | None = None,
    ) -> None:
        super().__init__(primal, method, inputs, outputs)
        self.under, self.summed_like = self._under, self.output_leaves

    def _of_vmap(self, levels: Sequence[Level]) -> Flat:
        """An output is batched as the leaf that it belongs to is, or else in front."""
        framework, count = self.framework, len(self.primal.leaves)
        if isinstance(self.primal, DerivativeOfVmap):
            primal = self.primal._of_vmap(levels)
        else:
            own = [level._replace(in_dims=level.in_dims[:count], out_dims=()) for level in levels]
            primal = batch(framework, self.call_primal, own, self.batching)

        def derivative(*tensors: Tensor) -> tuple[Tensor, ...]:
            vectors = [
                lanes_first(framework, tensors[i], axes_of(levels, i) if leaf is None else ())
                for i, leaf in enumerate(self.vector_leaves, count)
            ]
            return self.derive(primal, [*tensors[:count], *vectors])

        return derivative

    def _under(self, levels: Sequence[Level]) -> Flat:
        framework, derivative = self.framework, self._of_vmap(levels)

        def laid_out(index: int, output: Tensor) -> Tensor:
            output = lanes_first(framework, output, axes_of(levels, self.output_leaves[index]))
            return _at_out_dims(
                framework, output, [x.out_dims[index] or 0 for x in levels if x.out_dims]
            )

        return lambda *tensors: tuple(laid_out(*pair) for pair in enumerate(derivative(*tensors)))
