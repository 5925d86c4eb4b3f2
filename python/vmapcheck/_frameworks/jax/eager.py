"""Running op by op, as JAX does, without adding to its caches.

JAX keeps every op that it compiles, at over 100 kB for each shape, and can only drop them all.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import jax
from jax.extend.core import Primitive

from ..tensors import Tensor
from .release import JIT, EvalTrace, apply_primitive, set_current_trace


def _compiles(primitive: Primitive) -> bool:
    """Any other runs Python code, whose own ops come back to the trace."""
    return primitive.name == JIT or getattr(primitive.impl, "func", None) is apply_primitive


def _within_itself(name: str) -> Callable[..., Any]:
    """A method of JAX's own trace, which would leave the ops that it calls to that trace."""

    def method(self: Eager, *args: Any, **keywords: Any) -> Any:
        with set_current_trace(self):
            return getattr(EvalTrace, name)(self, *args, **keywords)

    return method


class Eager(EvalTrace):  # type: ignore[misc]
    """Under it, the function and its rules see just what they see outside any trace."""

    process_call = _within_itself("process_call")
    process_custom_jvp_call = _within_itself("process_custom_jvp_call")
    process_custom_vjp_call = _within_itself("process_custom_vjp_call")
    _interpret = _within_itself("process_primitive")

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        """`options` are for the compiler."""
        super().__init__()
        self._jit = partial(jax.jit, compiler_options=options and dict(options))
        self._ops: dict[object, Callable[..., Any]] = {}

    def run(self, function: Callable[..., Sequence[Tensor]], *inputs: Tensor) -> tuple[Tensor, ...]:
        with set_current_trace(self):
            return tuple(function(*inputs))

    def process_primitive(self, primitive: Primitive, args: Any, params: dict[str, Any]) -> Any:
        if not _compiles(primitive):
            return self._interpret(primitive, args, params)
        with jax.core.eval_context():
            with suppress(Exception):  # an error is to be JAX's own, in its own words
                if (key := (primitive, *params.items())) not in self._ops:
                    self._ops[key] = self._jit(lambda *args: primitive.bind(*args, **params))
                return self._ops[key](*args)
            return primitive.bind(*args, **params)
