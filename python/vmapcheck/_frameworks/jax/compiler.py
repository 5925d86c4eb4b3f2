"""Tracing the calls of a function, and compiling many of them as one program.

To start XLA costs more than to compile a small function, and to optimise costs more than the few
runs that follow.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Sequence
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
    from jax.extend.core import ClosedJaxpr, Jaxpr

# In one program. They take some tenths of a second, so that no call seems to hang.
_MOST_EQUATIONS = 600
# The rules for what is inside these never see values.
_ALWAYS_TRACED = (JIT, "scan", "while", "cond")


def _length(jaxpr: Jaxpr) -> int:
    return sum(1 + sum(map(_length, jaxprs_in_params(e.params))) for e in jaxpr.eqns)


@cache
def _own_primitives() -> set[Primitive]:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("jax._src.")]
    found = (x for module in modules for x in list(vars(module).values()))
    return {x for x in found if issubclass(type(x), Primitive) and x.name != "custom_vmap_call"}


def _meets_foreign_rule(jaxpr: Jaxpr) -> bool:
    return any(
        equation.primitive not in _own_primitives()
        or any(map(_meets_foreign_rule, jaxprs_in_params(equation.params)))
        for equation in jaxpr.eqns
        if equation.primitive.name not in _ALWAYS_TRACED
    )


def _computed(tensor: Tensor) -> Tensor:
    return tensor.block_until_ready()


class _Program:
    """Several traced calls, of which a run makes only one. So none can spoil or slow another."""

    def __init__(self, jaxprs: Sequence[ClosedJaxpr]) -> None:
        def blanks(types: Sequence[Any]) -> list[Tensor]:
            return [jax.device_put(np.zeros(x.shape, x.dtype)) for x in types]

        # What is an argument is not copied into the program.
        self._constants = {id(value): value for jaxpr in jaxprs for value in jaxpr.consts}
        self._yes, no = jax.device_put((np.True_, np.False_))
        self._idle = [(no, blanks(x.in_avals), blanks(x.out_avals)) for x in jaxprs]

        def program(constants: dict[int, Tensor], calls: Sequence[Any]) -> list[Sequence[Tensor]]:
            def branch(jaxpr: ClosedJaxpr, inputs: Sequence[Tensor], _: object) -> list[Tensor]:
                own = [constants[id(value)] for value in jaxpr.consts]
                return jax.core.eval_jaxpr(jaxpr.jaxpr, own, *inputs)

            return [
                jax.lax.cond(is_chosen, partial(branch, jaxpr), lambda _, blank: blank, *operands)
                for jaxpr, (is_chosen, *operands) in zip(jaxprs, calls)
            ]

        self._run = jax.jit(program).lower(self._constants, self._idle).compile(quick_options())

    def run(self, place: int, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        calls = list(self._idle)
        calls[place] = self._yes, list(inputs), calls[place][2]
        return tuple(map(_computed, self._run(self._constants, calls)[place]))


class JaxCompiler(Compiler):
    def __init__(self) -> None:
        self._eager = {draft: Eager(draft=draft) for draft in (False, True)}
        self._takes_eager: bool | None = None  # until a call has shown it
        # An error stands for a call that is wrong when traced, and None for one that cannot be.
        self._traces: dict[Hashable, ClosedJaxpr | Exception | None] = {}
        self._waiting: dict[Hashable, ClosedJaxpr] = {}
        self._places: dict[Hashable, tuple[_Program, int]] = {}
        self._waiting_length = 0

    def _eagerly(self, function: Callable[..., Any], *inputs: Tensor, draft: bool) -> Any:
        """A few functions need JAX's very own trace: Flax's modules note the one they are made in."""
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
            jaxpr = jax.make_jaxpr(function)(*inputs).jaxpr
            self.has_foreign_rules = _meets_foreign_rule(jaxpr)
            self.can_trace = all(isinstance(tensor, jax.Array) for tensor in inputs)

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
            self._traces[key] = self._waiting[key] = jaxpr
            self._waiting_length += _length(jaxpr.jaxpr)

    @property
    def is_full(self) -> bool:
        return self._waiting_length >= _MOST_EQUATIONS

    def _compile(self) -> None:
        waiting, self._waiting, self._waiting_length = self._waiting, {}, 0
        program = _Program(list(waiting.values()))
        self._places |= {key: (program, place) for place, key in enumerate(waiting)}

    def run(
        self, key: Hashable | None, function: Flat, inputs: Sequence[Tensor], *, draft: bool
    ) -> tuple[Tensor, ...]:
        """Whatever goes wrong with one way, the next is tried. Only the last has its error shown."""
        eager, trace = self._eager[draft], self._traces.get(key)
        if isinstance(trace, Exception):
            raise trace
        with suppress(Exception):
            if draft and key in self._waiting:
                self._compile()
            if draft and key in self._places:
                program, place = self._places[key]
                return program.run(place, inputs)
        with suppress(Exception):
            if trace is not None:
                return tuple(map(_computed, eager.run(jaxpr_as_fun(trace), *inputs)))
        return tuple(self._eagerly(function, *inputs, draft=draft))
