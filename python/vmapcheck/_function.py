"""A user's function and example, as a function of tensors alone."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from . import _frameworks, _tree
from ._frameworks.base import Framework, InDims, Tensor
from ._host import is_inexact


@dataclass(frozen=True)
class Leaf:
    """One tensor among the positional arguments."""

    name: str  # such as params['w']
    argument: int
    example: Tensor


def name_of(fn: object) -> str:
    while isinstance(fn, partial):
        fn = fn.func
    owner = getattr(fn, "__self__", None)
    if isinstance(owner, type):  # such as an autograd.Function's apply
        return owner.__name__
    return str(getattr(fn, "_qualname", None) or getattr(fn, "__name__", type(fn).__name__))


def _parameter_names(fn: Callable[..., Any], count: int) -> list[str]:
    try:
        # A custom op of PyTorch's keeps its signature on the function that it was made from.
        parameters = inspect.signature(getattr(fn, "_init_fn", fn)).parameters.values()
    except (TypeError, ValueError):
        parameters = inspect.Signature().parameters.values()
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [names[i] if i < len(names) else f"arg{i}" for i in range(count)]


def _framework_name(args: Sequence[Any]) -> str:
    found = {_frameworks.name_of(leaf) for _, leaf in _tree.leaves(tuple(args))}
    names = sorted(filter(None, found))
    if not names:
        raise TypeError(
            "no positional argument is a tensor of PyTorch, JAX or MLX, so there is nothing to "
            "batch; keyword arguments and NumPy arrays stay unbatched"
        )
    if len(names) > 1:
        raise TypeError(f"the arguments mix tensors of {' and '.join(names)}")
    return names[0]


class Function:
    """Calling it with a tensor for each leaf gives the tensors among the result, as a tuple."""

    def __init__(
        self,
        fn: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any] | None = None,
        name: str | None = None,
    ) -> None:
        if not callable(fn):
            raise TypeError(f"the function to check must be callable, not {type(fn).__name__}")
        if not isinstance(kwargs, Mapping | None):
            raise TypeError(
                f"kwargs maps names to values, as in {{'dim': 1}}; it is not {kwargs!r}"
            )
        self.fn = fn
        self.args = tuple(args)
        self.kwargs = dict(kwargs or {})
        self.name = name or name_of(fn)
        self._framework_name = _framework_name(args)

    @property
    def framework(self) -> Framework:
        return _frameworks.load(self._framework_name)

    @cached_property
    def parameters(self) -> list[str]:
        return _parameter_names(self.fn, len(self.args))

    @cached_property
    def leaves(self) -> list[Leaf]:
        return [
            Leaf(self.parameters[index] + "".join(f"[{key!r}]" for key in keys), index, value)
            for (index, *keys), value in _tree.leaves(self.args)
            if self.framework.is_tensor(value)
        ]

    def bound_to(self, *tensors: Tensor) -> Callable[[], Any]:
        """The user's call, with these for its leaves and with copies of any keyword tensors."""
        framework = self.framework
        dressed = (framework.dress(t, leaf.example) for t, leaf in zip(tensors, self.leaves))
        args = _tree.replace_leaves(self.args, framework.is_tensor, dressed)
        return partial(self.fn, *args, **_tree.map_leaves(framework.expendable, self.kwargs))

    def result_tree(self, *tensors: Tensor) -> Any:
        return self.bound_to(*tensors)()

    def tensors_in(self, tree: Any) -> tuple[Tensor, ...]:
        is_tensor = self.framework.is_tensor
        return tuple(leaf for _, leaf in _tree.leaves(tree) if is_tensor(leaf))

    def __call__(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return self.tensors_in(self.result_tree(*tensors))

    def fresh_inputs(self) -> list[Tensor]:
        """Copies of the example's tensors, which the function may write to."""
        framework = self.framework
        return [framework.from_host(framework.to_host(leaf.example)) for leaf in self.leaves]

    def fresh_batch(self, batched: Container[int], size: int) -> list[Tensor]:
        """As `fresh_inputs`, with the leaves at these places repeated along a new first axis."""
        framework = self.framework
        hosts = [framework.to_host(leaf.example) for leaf in self.leaves]
        return [
            framework.from_host(host.repeated(size) if place in batched else host)
            for place, host in enumerate(hosts)
        ]

    def leading_dims(self, batched: Container[int]) -> InDims:
        """The in-dims of such a batch."""
        return tuple(0 if place in batched else None for place in range(len(self.leaves)))

    def without_rules(self, batched: Container[int]) -> list[str]:
        """The ops that lack a rule when these leaves are batched. Other errors are raised."""
        inputs = self.fresh_batch(batched, 2)
        return self.framework.ops_without_rules(self, inputs, self.leading_dims(batched))

    def inexact(self, tensors: Sequence[Tensor]) -> list[int]:
        """The places of those that hold floats or complex numbers."""
        to_host = self.framework.to_host
        return [i for i, tensor in enumerate(tensors) if is_inexact(to_host(tensor).dtype)]

    def leaves_named(self, key: int | str) -> list[int]:
        """The leaves of an argument, by its position or name, or one leaf by its own name."""
        if isinstance(key, str) and key in self.parameters:
            key = self.parameters.index(key)
        found = [
            i
            for i, leaf in enumerate(self.leaves)
            if key == leaf.argument or f"{leaf.name}[".startswith(f"{key}[")
        ]
        if not found:
            known = ", ".join(leaf.name for leaf in self.leaves)
            raise ValueError(f"{key!r} names no tensor argument of {self.name}; there are {known}")
        return found
