"""JAX."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, cast

import jax

from ..base import Flat, Framework, InDims, NotCompiledError, OutDims, Refusal, Tensor, Vmap
from . import collectives
from .compiler import JaxCompiler
from .release import JIT, JITTED, has_rule, jaxprs_in_params
from .sending import JaxSending
from .state import JaxState
from .tensors import JaxTensors, bare

if TYPE_CHECKING:
    from jax.extend.core import Jaxpr, JaxprEqn

_NO_RULE = re.compile(
    r"Batching rule for '(.+?)' not implemented|vmap is only supported for the (\S+) primitive"
)
_PARTIAL_RULE = re.compile(r"vmap|batch", re.IGNORECASE)
_NEEDS_VALUES = (
    jax.errors.ConcretizationTypeError,
    jax.errors.NonConcreteBooleanIndexError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
)
_NEEDS_STATIC = re.compile(
    r"sequences of concrete values|must be static integers|must have static start"
)
_ABOUT_THE_RESULT = re.compile(
    r"Incorrect output (shape|dtype) for return value|Mismatched number of outputs from callback"
)
_RULE_REPLACES_BODY = ("custom_vmap_call", "pallas_call")


def _equations_reached(jaxpr: Jaxpr, is_batched: Iterable[bool]) -> Iterator[JaxprEqn]:
    """Those that a batched value reaches. In a loop or a branch, any value is taken for batched."""
    reached = {id(variable) for variable, batched in zip(jaxpr.invars, is_batched) if batched}
    for equation in jaxpr.eqns:
        operands = [id(variable) in reached for variable in equation.invars]
        primitive, bodies = equation.primitive, list(jaxprs_in_params(equation.params))
        if not any(operands) and primitive.name != "axis_index":
            continue
        reached.update(map(id, equation.outvars))
        yield equation
        for body in bodies if primitive.name not in _RULE_REPLACES_BODY else ():
            is_call = primitive.name == JIT
            yield from _equations_reached(body, operands if is_call else repeat(True))


def _bytes_made_by(jaxpr: Jaxpr) -> int:
    values = [variable.aval for equation in jaxpr.eqns for variable in equation.outvars]
    bodies = (body for equation in jaxpr.eqns for body in jaxprs_in_params(equation.params))
    arrays = (value for value in values if isinstance(value, jax.core.ShapedArray))
    return sum(array.size * array.dtype.itemsize for array in arrays) + sum(
        map(_bytes_made_by, bodies)
    )


class Adapter(JaxTensors, JaxState, JaxSending, Framework):
    name = "jax"
    title = "JAX"
    version = jax.__version__
    arrays = jax.numpy
    has_jacobians = True
    middle_name = "lax.map"
    no_rule = _NO_RULE
    about_the_result = _ABOUT_THE_RESULT
    left_out: ClassVar[Mapping[str, str]] = {
        "layouts": "a JAX array has no strides",
        "chunks": "jax.vmap has no chunk size",
        "leaks": "JAX's caches may grow with each call of a right function, just as a leak would",
    }
    has_unruly_heap = True
    compiler = JaxCompiler
    vmap_options = ("axis_name",)
    run_in_step = staticmethod(collectives.run_in_step)
    is_axis_bound = staticmethod(collectives.is_axis_bound)

    def vmap(
        self,
        function: Flat,
        in_dims: InDims,
        out_dims: OutDims,
        other: Vmap | None = None,
        **options: Any,
    ) -> Flat:
        # The out-dims count the axis of a key's bits, so it has to be there under vmap.
        def giving_bits(*tensors: Tensor) -> tuple[Tensor, ...]:
            return tuple(map(bare, function(*tensors)))

        return (other or jax.vmap)(giving_bits, in_dims, out_dims, **options)

    def compile(self, function: Flat, dynamic: InDims | None) -> Flat:
        # JAX keeps what it compiles for as long as the function lives, and this one is new.
        jitted = jax.jit(lambda *tensors: function(*tensors))  # noqa: PLW0108
        if dynamic is None:
            return jitted
        shapes = tuple("..." if dim is None else f"{'_, ' * dim}b, ..." for dim in dynamic)

        def exported(*tensors: Tensor) -> tuple[Tensor, ...]:
            try:
                export = import_module("jax.export")
            except ModuleNotFoundError as error:  # in older releases it needs an optional package
                raise NotCompiledError(f"dynamic shapes were not tried: {error}") from None
            types = export.symbolic_args_specs(tensors, shapes)
            return tuple(export.export(jitted)(*types).call(*tensors))

        return exported

    def wait(self, tensors: Sequence[Tensor]) -> None:
        for tensor in tensors:
            tensor.block_until_ready()

    def middle_way(
        self, function: Flat, in_dims: InDims, lane: Sequence[Tensor]
    ) -> AbstractContextManager[Flat]:
        """Its body is always compiled, so it is put under `jit`, to be compiled only once."""

        def mapped(*tensors: Tensor) -> tuple[Tensor, ...]:
            def on_lane(own: Sequence[Tensor]) -> tuple[Tensor, ...]:
                return function(*(x if part is None else part for x, part in zip(tensors, own)))

            pairs = zip(tensors, in_dims)
            lanes = [None if dim is None else jax.numpy.moveaxis(x, dim, 0) for x, dim in pairs]
            return tuple(jax.lax.map(on_lane, lanes))

        return nullcontext(jax.jit(mapped))

    def peak_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int | None:
        """Only of what is compiled as a whole."""
        if not isinstance(function, JITTED):
            return None
        sizes = cast("Any", function).lower(*inputs).compile().memory_analysis()
        return int(sizes.temp_size_in_bytes + sizes.output_size_in_bytes) if sizes else None

    def made_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int:
        return _bytes_made_by(jax.make_jaxpr(function)(*inputs).jaxpr)

    def classify(self, error: Exception) -> Refusal:
        message = str(error)
        if isinstance(error, _NEEDS_VALUES) or _NEEDS_STATIC.search(message):
            return Refusal.UNBATCHABLE
        if isinstance(error, NotImplementedError) and _PARTIAL_RULE.search(message):
            return Refusal.NO_RULE
        return Refusal.ARGUMENT

    def further_ops_without_rules(
        self, function: Flat, lane: Sequence[Tensor], is_batched: Sequence[bool]
    ) -> list[str]:
        try:
            jaxpr = jax.make_jaxpr(function)(*lane).jaxpr
        except (NotImplementedError, *_NEEDS_VALUES):  # it can be run, but not traced
            return []
        return [
            equation.primitive.name
            for equation in _equations_reached(jaxpr, is_batched)
            if not (has_rule(equation.primitive) or [*jaxprs_in_params(equation.params)])
        ]

    def primitives_reached(
        self,
        function: Flat,
        lane: Sequence[Tensor],
        is_batched: Sequence[bool],
        named_axes: Mapping[Hashable, int] = {},
    ) -> set[str]:
        jaxpr = jax.make_jaxpr(function, axis_env=[*named_axes.items()])(*lane).jaxpr
        return {equation.primitive.name for equation in _equations_reached(jaxpr, is_batched)}

    def vjp(
        self, function: Flat, primals: Sequence[Tensor], cotangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        return tuple(jax.vjp(function, *primals)[1](tuple(cotangents)))

    def jvp(
        self, function: Flat, primals: Sequence[Tensor], tangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        return tuple(jax.jvp(function, tuple(primals), tuple(tangents))[1])

    def jacobian(self, kind: str, function: Callable[..., Any], primals: Sequence[Tensor]) -> Any:
        return getattr(jax, kind)(function, tuple(range(len(primals))))(*primals)
