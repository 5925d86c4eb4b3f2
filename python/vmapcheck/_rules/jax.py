"""Recording and writing rules, in JAX."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from jax.interpreters import batching

from .._frameworks.jax.release import BATCHERS, jaxprs_in_params
from .._frameworks.sending import home_of
from .._functions.function import Function
from .dialect import Dialect, LaneCall, Parameter
from .source import JAX_HELPERS, innermost_own

_TAKEN = frozenset({"op", "size", "args", "in_dims", "result", "jax", "jnp", *JAX_HELPERS})


def _primitives_in(jaxpr: Any) -> Iterator[Any]:
    for equation in jaxpr.eqns:
        yield equation.primitive
        for body in jaxprs_in_params(equation.params):
            yield from _primitives_in(body)


def _looping(
    op: Any,
    keep: Callable[[LaneCall], object],
    args: Sequence[Any],
    in_dims: Sequence[Any],
    **params: Any,
) -> Any:
    """A call that an outer vmap batches is not kept, since each of its lanes comes here again."""
    size = next(x.shape[dim] for x, dim in zip(args, in_dims) if dim is not None)
    lanes = [
        [x if dim is None else jnp.take(x, i, dim) for x, dim in zip(args, in_dims)]
        for i in range(size)
    ]
    result = jax.tree.map(
        lambda *parts: jnp.stack(parts), *(op.bind(*lane, **params) for lane in lanes)
    )
    if not any(isinstance(x, jax.core.Tracer) for x in args):
        names = [f"x{place}" for place in range(len(args))]
        parameters = [
            *(Parameter(name, is_tensor=True) for name in names),
            *(Parameter(name, is_keyword=True) for name in params),
        ]
        values = dict(zip(names, map(jnp.asarray, lanes[0]))) | params
        batched = frozenset(name for name, dim in zip(names, in_dims) if dim is not None)
        rank = next((x.ndim - 1 for x in jax.tree.leaves(result)), 0)
        keep(LaneCall(op.name, op, parameters, values, batched, size, rank, innermost_own()))
    return result, [0] * len(result) if op.multiple_results else 0


def _variable(op: Any) -> str:
    """Its name in the module that has it, or else the usual one."""
    found = [name for name, value in vars(sys.modules["__main__"]).items() if value is op]
    home = home_of(op)
    return home[1] if home else found[0] if found else f"{_word(op.name)}_p"


def _word(name: str) -> str:
    return re.sub(r"\W+|^(?=\d)", "_", name)


def _bind(op: Any, *args: Any, **params: Any) -> Any:
    return op.bind(*args, **params)


class _Jax(Dialect):
    helpers = JAX_HELPERS
    imports: ClassVar[Mapping[str, str]] = {
        "jax": "import jax",
        "jnp": "import jax.numpy as jnp",
        "batching": "from jax.interpreters import batching",
    }
    baseline = "lax.map"

    @contextmanager
    def standing_in(
        self, function: Function | None, names: Iterable[str], keep: Callable[[LaneCall], object]
    ) -> Iterator[None]:
        """Without `jit`, a rule gets values, and nothing that was made with it is kept."""
        assert function
        wanted, jaxpr = set(names), jax.make_jaxpr(function)(*function.fresh_inputs()).jaxpr
        with jax.disable_jit(), ExitStack() as rules:
            for op in {op for op in _primitives_in(jaxpr) if op.name in wanted}:
                if not any(op in table for table in BATCHERS):
                    rules.enter_context(self.installed(op, partial(_looping, op, keep)))
            yield

    @contextmanager
    def installed(self, op: Any, rule: Callable[..., Any]) -> Iterator[None]:
        batching.primitive_batchers[op] = rule
        try:
            yield
        finally:
            for table in BATCHERS:
                table.pop(op, None)

    def obstacle(self, call: LaneCall) -> str:
        if any(p.name in _TAKEN or not p.name.isidentifier() for p in call.parameters):
            return "a parameter of it has a name that the rule cannot use"
        return ""

    def applying(self, call: LaneCall, callee: str) -> str:
        words = (f"{p.name}={p.name}" if p.is_keyword else p.name for p in call.parameters)
        return f"{callee}({', '.join(words)})"

    def plain_op(self, call: LaneCall) -> Callable[..., Any]:
        return partial(_bind, call.op)

    def definition(self, call: LaneCall, guard: str, body: Sequence[str]) -> str:
        keywords = [p.name for p in call.parameters if p.is_keyword]
        passed = "".join(f", {name}={name}" for name in keywords)
        out_dims = "[0] * len(result)" if call.op.multiple_results else "0"
        signature = ["args", "in_dims", *["*"] * bool(keywords), *keywords]
        looping = [f"result = loop(op, args, in_dims{passed})", f"return result, {out_dims}"]
        lines = [
            f"def {_word(call.name)}_rule({', '.join(signature)}):",
            f"    op, size = {_variable(call.op)}.bind, batch_size(args, in_dims)",
            *([f"    if {guard}:", *(f"        {line}" for line in looping)] if guard else []),
            f"    [{', '.join(call.tensors)}] = args",
            *(f"    {line}" for line in body),
            f"    return result, {out_dims}",
        ]
        return "\n".join(lines)

    def registered(self, call: LaneCall, definition: str) -> str:
        home, variable = home_of(call.op), _variable(call.op)
        origin = (
            f"from {home[0]} import {variable}"
            if home
            else f"# {variable} is the primitive {call.name!r}."
        )
        registering = f"batching.primitive_batchers[{variable}] = {_word(call.name)}_rule"
        return f"{definition}\n\n\n{origin}\n{registering}"

    def scope(self, call: LaneCall) -> dict[str, Any]:
        return {_variable(call.op): call.op}


DIALECT = _Jax()
