"""Running op by op, as JAX does, without adding to its caches.

JAX keeps every op that it compiles, at over 100 kB for each shape, and can only drop them all.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax

from ..tensors import Tensor
from .release import JIT, EvalTrace, apply_primitive, quick_options, set_current_trace

# On more, an op that has not been optimised takes longer to run than it saves in compiling.
_FEW_ELEMENTS = 1 << 18


def _compiles(primitive: Any) -> bool:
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

    def __init__(self, *, draft: bool) -> None:
        super().__init__()
        self._is_draft = draft
        self._ops: dict[object, Callable[..., Any]] = {}

    def run(self, function: Callable[..., Any], *inputs: Tensor) -> Any:
        with set_current_trace(self):
            return function(*inputs)

    def _compiled(self, primitive: Any, args: Any, params: dict[str, Any]) -> Any:
        is_quick = self._is_draft and all(getattr(x, "size", 1) <= _FEW_ELEMENTS for x in args)
        key = primitive, is_quick, *params.items()
        if (op := self._ops.get(key)) is None:
            op = self._ops[key] = jax.jit(
                lambda *args: primitive.bind(*args, **params),
                compiler_options=quick_options() if is_quick else None,
            )
        return op

    def process_primitive(self, primitive: Any, args: Any, params: dict[str, Any]) -> Any:
        if not _compiles(primitive):
            return self._interpret(primitive, args, params)
        with jax.core.eval_context():
            if params.get("compiler_options_kvs"):  # such a jit cannot be inside another
                return primitive.bind(*args, **params)
            return self._compiled(primitive, args, params)(*args)
