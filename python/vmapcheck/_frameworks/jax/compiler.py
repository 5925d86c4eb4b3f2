"""Tracing the calls of a function, and compiling many of them as one program.

To start XLA costs more than to compile a small function, and to optimise costs more than the few
runs that follow.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import jax
import numpy as np
from jax.extend.core import Primitive, jaxpr_as_fun

from ..base import Compiler, Flat, Tensor
from .eager import Eager
from .release import JIT, is_outside_any_trace, jaxprs_in_params, quick_options
from .tensors import bare

if TYPE_CHECKING:
    from jax.extend.core import ClosedJaxpr, Jaxpr, JaxprEqn

# In one program. They take some tenths of a second, so that no call seems to hang.
_MOST_EQUATIONS = 600
# The rules for what is inside these never see values.
_ALWAYS_TRACED = (JIT, "scan", "while", "cond")
_CALLS = (JIT, "custom_jvp_call", "custom_vjp_call")
_FEW_ELEMENTS = 1 << 13


@cache
def _primitives_in(*prefixes: str) -> set[Primitive]:
    """Those of the modules whose names start so."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith(prefixes)]
    found = (x for module in modules for x in list(vars(module).values()))
    return {x for x in found if issubclass(type(x), Primitive) and x.name != "custom_vmap_call"}


def _equations(jaxpr: Jaxpr, opaque: Container[str] = ()) -> Iterator[JaxprEqn]:
    for equation in jaxpr.eqns:
        yield equation
        if equation.primitive.name not in opaque:
            for body in jaxprs_in_params(equation.params):
                yield from _equations(body, opaque)


def _is_harmless(jaxpr: Jaxpr) -> bool:
    """Whether it is sure to end soon and without an error, whatever values it is given."""
    arithmetic = _primitives_in("jax._src.lax.lax", "jax._src.lax.slicing", "jax._src.ad_util")
    return all(
        (equation.primitive in arithmetic or equation.primitive.name in _CALLS)
        and all(getattr(x.aval, "size", 0) <= _FEW_ELEMENTS for x in equation.outvars)
        for equation in _equations(jaxpr)
    )


def _blanks(types: Sequence[Any]) -> list[Tensor]:
    return [jax.device_put(np.zeros(x.shape, x.dtype)) for x in types]


class _Program:
    """Several traced calls, of which each run is for one.

    So that no other can spoil or slow it, they are behind conditions. A condition adds a third to
    the time of compiling, so the harmless ones are simply run on zeros.
    """

    def __init__(self, jaxprs: Sequence[ClosedJaxpr]) -> None:
        # What is an argument is not copied into the program.
        self._constants = {id(value): value for jaxpr in jaxprs for value in jaxpr.consts}
        self._inputs = [_blanks(jaxpr.in_avals) for jaxpr in jaxprs]
        self._outputs = {
            place: _blanks(jaxpr.out_avals)
            for place, jaxpr in enumerate(jaxprs)
            if len(jaxprs) > 1 and not _is_harmless(jaxpr.jaxpr)
        }

        def program(chosen: Tensor, constants: Any, inputs: Any, outputs: Any) -> list[Any]:
            def call(place: int) -> list[Tensor]:
                own = [constants[id(value)] for value in jaxprs[place].consts]
                return jax.core.eval_jaxpr(jaxprs[place].jaxpr, own, *inputs[place])

            return [
                jax.lax.cond(chosen == place, partial(call, place), partial(outputs.get, place))
                if place in outputs
                else call(place)
                for place in range(len(jaxprs))
            ]

        lowered = jax.jit(program).lower(np.int32(), self._constants, self._inputs, self._outputs)
        self._run = lowered.compile(quick_options())

    def run(self, place: int, *own: Tensor) -> tuple[Tensor, ...]:
        inputs = [*self._inputs[:place], list(own), *self._inputs[place + 1 :]]
        results = self._run(np.int32(place), self._constants, inputs, self._outputs)
        return tuple(results[place])


class JaxCompiler(Compiler):
    def __init__(self) -> None:
        self._eager = {draft: Eager(draft=draft) for draft in (False, True)}
        self._takes_eager: bool | None = None  # until a call has shown it
        # An error stands for a call that is wrong when traced, and None for one that cannot be.
        self._traces: dict[Hashable, ClosedJaxpr | Exception | None] = {}
        self._waiting: dict[Hashable, ClosedJaxpr] = {}
        self._programs: dict[Hashable, Flat] = {}
        self._proven: set[tuple[Hashable, str]] = set()
        self._waiting_length = 0

    def share_ops_with(self, other: JaxCompiler) -> None:
        self._eager = other._eager

    def _eagerly(self, function: Callable[..., Any], *inputs: Tensor, draft: bool) -> Any:
        """A few functions need JAX's own trace, as Flax's modules note where they were made."""
        if self._takes_eager is None:
            try:
                result = self._eager[draft].run(function, *inputs)
                self._takes_eager = True
            except Exception:  # noqa: BLE001 - if that was the function's answer, it comes again
                result = function(*inputs)
                self._takes_eager = False
            return result
        return self._eager[draft].run(function, *inputs) if self._takes_eager else function(*inputs)

    def plainly(self, function: Callable[..., Any], *inputs: Tensor) -> Any:
        if is_outside_any_trace():
            return self._eagerly(function, *inputs, draft=True)
        return function(*inputs)

    def examine(self, function: Flat, inputs: Sequence[Tensor]) -> None:
        with suppress(Exception):
            trace = jax.make_jaxpr(function)(*inputs)
            met = {equation.primitive for equation in _equations(trace.jaxpr, _ALWAYS_TRACED)}
            self.has_foreign_rules = not met <= _primitives_in("jax._src.")
            self.can_trace = all(isinstance(tensor, jax.Array) for tensor in inputs)
            # One equation can stand for hundreds of lines.
            lowered = jax.jit(partial(jax.core.eval_jaxpr, trace.jaxpr)).lower(
                trace.consts, *inputs
            )
            self.length = lowered.as_text().count("\n")

    def knows(self, key: Hashable) -> bool:
        return key in self._traces

    def trace(
        self, key: Hashable, function: Flat, inputs: Sequence[Tensor], *, plain: bool
    ) -> None:
        self._traces[key] = None
        try:
            jaxpr = jax.make_jaxpr(lambda *tensors: tuple(map(bare, function(*tensors))))(*inputs)
        except (jax.errors.JAXTypeError, jax.errors.JAXIndexError):
            return  # it needs values
        except (TypeError, ValueError, IndexError, AssertionError) as error:
            self._traces[key] = None if plain else error.with_traceback(None)
        except Exception:  # noqa: BLE001 - such as a primitive that cannot say what it will give
            return
        else:
            self._traces[key] = jaxpr
            self._queue(key, jaxpr)

    def _queue(self, key: Hashable, jaxpr: ClosedJaxpr) -> None:
        if any(output.size for output in jaxpr.out_avals) or not _is_harmless(jaxpr.jaxpr):
            self._waiting[key] = jaxpr
            self._waiting_length += sum(1 for _ in _equations(jaxpr.jaxpr))
        else:  # with no values to compute, its types are all that there is to show
            self._programs[key] = lambda *_: tuple(_blanks(jaxpr.out_avals))

    @property
    def is_full(self) -> bool:
        return self._waiting_length >= _MOST_EQUATIONS

    def _compile(self) -> None:
        waiting, self._waiting, self._waiting_length = self._waiting, {}, 0
        program = _Program(list(waiting.values()))
        self._programs |= {key: partial(program.run, place) for place, key in enumerate(waiting)}

    def run(
        self, key: Hashable | None, function: Flat, inputs: Sequence[Tensor], *, draft: bool
    ) -> tuple[Tensor, ...]:
        """It is tried as a program, then as traced but op by op, and last as it is.

        An error may come of the way itself. Only a draft takes it for the answer, and only in a way
        that has gone well before.
        """
        if isinstance(trace := self._traces.get(key), Exception):
            raise trace
        if draft and key in self._waiting:
            with suppress(Exception):
                self._compile()
        ways: dict[str, Flat] = {}
        if draft and key in self._programs:
            ways["program"] = self._programs[key]
        if trace is not None:
            ways["op by op"] = partial(self._op_by_op, trace, draft)
        for name, way in ways.items():
            try:
                outputs = tuple(tensor.block_until_ready() for tensor in way(*inputs))
            except Exception:
                if draft and (key, name) in self._proven:
                    raise
            else:
                self._proven.add((key, name))
                return outputs
        return tuple(self._eagerly(function, *inputs, draft=draft))

    def _op_by_op(self, jaxpr: ClosedJaxpr, draft: bool, *inputs: Tensor) -> Any:
        """An output that is a constant may be a mere number."""
        return map(jax.device_put, self._eager[draft].run(jaxpr_as_fun(jaxpr), *inputs))
