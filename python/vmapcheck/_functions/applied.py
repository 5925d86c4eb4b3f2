"""One recorded op call, as a function of its tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._frameworks.base import Framework, Tensor
from .._frameworks.calls import OpCall
from .._objects.tree import Tree


def tensors_of(framework: Framework, value: object) -> list[Tensor]:
    leaves = (leaf.value for leaf in Tree.of(value, lambda _: None).leaves())
    return list(filter(framework.is_tensor, leaves))


@dataclass(frozen=True)
class Applied:
    """It takes the tensors among the arguments, and for a backward step then the cotangent."""

    framework: Framework
    call: OpCall

    @cached_property
    def _arguments(self) -> Tree:
        return Tree.of((list(self.call.args), dict(self.call.kwargs)), lambda _: None)

    @cached_property
    def tensors(self) -> list[Tensor]:
        """Those of the recorded call."""
        cotangent = [self.call.backward.cotangent] if self.call.backward else []
        return tensors_of(self.framework, self._arguments.value) + cotangent

    @property
    def varied(self) -> list[int]:
        """The places of those that a backward step gives a gradient."""
        wanted = set(map(id, self.call.backward.varied if self.call.backward else ()))
        return [i for i, tensor in enumerate(self.tensors[:-1]) if id(tensor) in wanted]

    def arguments(self, tensors: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        args, kwargs = self._arguments.replace(self.framework.is_tensor, tensors)
        return args, kwargs

    def forward(self, tensors: Sequence[Tensor]) -> Any:
        args, kwargs = self.arguments(tensors)
        return self.call.function(*args, **kwargs)

    def _of_varied(self, tensors: Sequence[Tensor], output: int) -> Callable[..., tuple[Tensor]]:
        def function(*varied: Tensor) -> tuple[Tensor]:
            given = dict(zip(self.varied, varied))
            result = self.forward([given.get(i, tensor) for i, tensor in enumerate(tensors)])
            return (tensors_of(self.framework, result)[output],)

        return function

    def __call__(self, *tensors: Tensor) -> Any:
        if not self.call.backward:
            return self.forward(tensors)
        function = self._of_varied(tensors, self.call.backward.output)
        return self.framework.vjp(function, [tensors[i] for i in self.varied], tensors[-1:])
