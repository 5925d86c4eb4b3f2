"""MLX."""

from __future__ import annotations

import inspect
import re
import sys
import typing
from collections.abc import Hashable, Iterable, Mapping, Sequence
from inspect import Parameter
from itertools import compress
from typing import Any, ClassVar

import mlx.core as mx

from ..base import Flat, Framework, InDims, NotCompiledError, OutDims, Refusal, Tensor, Vmap
from .graph import (
    FACTORING,
    PROBE_SHAPE,
    PROBES,
    TAKING_COMPLEX,
    UNSAFE_FOR_INTEGERS,
    primitives_between,
)
from .release import VERSION, excuse
from .sending import MlxSending
from .state import MlxState
from .tensors import MlxTensors

_NO_RULE = re.compile(
    r"\[Primitive::vmap\] Not implemented for (\w+)"
    r"|(\w+)(?:::| |\] )vmap\]? (?:is NYI|NYI|vmap over .* not yet supported)"
    r"|\[(\w+)\] Cannot vmap primitive",
    re.IGNORECASE,
)
_NEEDS_VALUES = "Attempting to eval an array during function transformations"


def _parameters_in(signature: str, defaults: Sequence[object] | None) -> list[Parameter]:
    """MLX's functions have their signatures only as text, and not all of those are valid Python."""
    scope: dict[str, Any] = {}
    names = {**sys.modules, **vars(typing), **vars(mx), "defaults": defaults}
    try:
        exec(re.sub(r"\\=?(\d+)", r"defaults[\1]", f"{signature}: ..."), names, scope)
    except (AttributeError, NameError, SyntaxError, TypeError):
        return []
    return [*inspect.signature(*scope.values()).parameters.values()]


class Adapter(MlxTensors, MlxState, MlxSending, Framework):
    name = "mlx"
    title = "MLX"
    version = VERSION
    arrays = mx
    no_rule = _NO_RULE
    left_out: ClassVar[Mapping[str, str]] = {
        "empty_batch": "some of MLX's ops end the process on an empty array, even without vmap",
        "bad_indices": "MLX leaves an index out of range undefined",
        "unreached": "mx.vmap gives every output a batch axis",
        "chunks": "mx.vmap has no chunk size",
    }
    negative_strides = True
    aborts_on_bad_values = aborts_on_bad_indices = True
    excuse = staticmethod(excuse)
    heap_drift = 1024  # mx.vmap itself loses about 50 bytes, and long graphs add noise

    def vmap(
        self,
        function: Flat,
        in_dims: InDims,
        out_dims: OutDims,
        other: Vmap | None = None,
        **options: Any,
    ) -> Flat:
        return (other or mx.vmap)(function, in_dims, out_dims, **options)

    def compile(self, function: Flat, dynamic: InDims | None) -> Flat:
        # MLX keeps what it compiles for as long as the function lives, and this one is new.
        compiled: Flat = mx.compile(lambda *tensors: function(*tensors), shapeless=bool(dynamic))  # noqa: PLW0108
        if dynamic is None:
            return compiled

        def traced_on_fewer_lanes(*tensors: Tensor) -> tuple[Tensor, ...]:
            pairs = zip(tensors, dynamic)
            fewer = [
                x if dim is None else x[(*[slice(None)] * dim, slice(1, None))] for x, dim in pairs
            ]
            try:
                compiled(*fewer)
                return compiled(*tensors)
            except ValueError as error:  # many of MLX's own ops and rules keep the first shapes
                raise NotCompiledError(
                    f"mx.compile cannot make its vmap shapeless: {error}"
                ) from None

        return traced_on_fewer_lanes

    def overloads(self, fn: object) -> list[Sequence[Parameter]]:
        overloads = getattr(fn, "__nb_signature__", ())
        return [
            found for text, _, defaults in overloads if (found := _parameters_in(text, defaults))
        ]

    def wait(self, tensors: Sequence[Tensor]) -> None:
        mx.eval(*tensors)

    def may_abort(
        self, function: Flat, inputs: Sequence[Tensor], new_dtypes: Iterable[str]
    ) -> bool:
        """Its kernels throw on a thread of their own, but the graph shows which would run."""
        try:
            met = {*primitives_between(inputs, function(*inputs))}
        except Exception:  # noqa: BLE001 - it is rejected before anything runs
            return False
        kinds = {dtype[0] for dtype in new_dtypes}
        return (
            "Hadamard" in met
            or ("c" in kinds and not all(map(TAKING_COMPLEX.fullmatch, met)))
            or ("i" in kinds and any(map(UNSAFE_FOR_INTEGERS.search, met)))
        )

    def aborts_if_singular(self, function: Flat, inputs: Sequence[Tensor]) -> bool:
        return not FACTORING.isdisjoint(primitives_between(inputs, function(*inputs)))

    def peak_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int:
        mx.eval(*inputs)
        before = mx.get_active_memory()
        mx.reset_peak_memory()
        mx.eval(*function(*inputs))
        return max(mx.get_peak_memory() - before, 0)

    def made_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int:
        """Rounded to a power of two, since the peak moves a little from run to run."""
        return 1 << self.peak_bytes(function, inputs).bit_length()

    def classify(self, error: Exception) -> Refusal:
        message = str(error)
        if excuse(error):
            return Refusal.ALWAYS
        if _NEEDS_VALUES in message:
            return Refusal.UNBATCHABLE
        return Refusal.NO_RULE if _NO_RULE.search(message) else Refusal.ARGUMENT

    def further_ops_without_rules(
        self, function: Flat, lane: Sequence[Tensor], is_batched: Sequence[bool]
    ) -> list[str]:
        suspects = PROBES.keys() & self.primitives_reached(function, lane, is_batched)
        return [name for name in suspects if self._lacks_rule(name)]

    def primitives_reached(
        self,
        function: Flat,
        lane: Sequence[Tensor],
        is_batched: Sequence[bool],
        named_axes: Mapping[Hashable, int] = {},
    ) -> set[str]:
        # A derivative's copy of an array that has been evaluated would not show in the graph.
        lane = list(map(mx.contiguous, lane))
        return {*primitives_between(list(compress(lane, is_batched)), function(*lane))}

    def _lacks_rule(self, primitive: str) -> bool:
        try:
            mx.vmap(PROBES[primitive])(mx.ones((2, *PROBE_SHAPE)))
        except Exception as error:  # noqa: BLE001 - another version may refuse the probe itself
            return self.op_without_rule(error) == primitive
        return False

    def vjp(
        self, function: Flat, primals: Sequence[Tensor], cotangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        return tuple(mx.vjp(function, list(primals), list(cotangents))[1])

    def jvp(
        self, function: Flat, primals: Sequence[Tensor], tangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        return tuple(mx.jvp(function, list(primals), list(tangents))[1])
