"""PyTorch."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch.fx.operator_schemas import get_signature_for_torch_op
from torch.nn import Parameter

from ..base import Flat, Framework, InDims, OutDims, Refusal, Tensor, Vmap
from . import release

# isort: split
from .fallback import as_op
from .footprint import Footprint, peak_bytes
from .modes import TorchModes
from .release import functorch
from .sending import TorchSending
from .state import TorchState, warnings_of
from .tensors import TorchTensors

_NO_RULE = re.compile(
    r"(\S+) hit the vmap fallback which is currently disabled"
    r"|Batching rule not implemented for ([\w:.]*\w)"
    r"|You tried to vmap over (\w+), but it does not have vmap support"
    r"|vmap: we do not yet support (aten::\w+)"
)
_FELL_BACK = re.compile(r"not yet implemented the batching rule for ([\w:.]*\w)")
_UNBATCHABLE = re.compile(
    r"data-dependent control flow|calling \.item\(\)|dynamic shape|inplace arithmetic"
    r"|is not possible because there exists a Tensor|vmap: .* is not possible"
    r"|Cannot access data pointer|randomness error mode|We do not yet support|vmap: .*not support"
    r"|isn't supported yet|which is data-dependent|under vmap transform is not allowed"
    r"|functorch transform|inside of vmap|When vmap-ing|not currently support same randomness"
    r"|which will be updated in place, were not batched"
)
# custom_op starts so each complaint about what a kernel returned, and the dispatcher does the rest.
_ABOUT_THE_RESULT = re.compile(r"^\S+ \(with implementation in |^Unable to cast .* to Tensor")
_SURPLUS_AXIS = re.compile(
    r"output with shape \[(.*)\] doesn't match the broadcast shape \[(\d+(, |(?=\])))+\1\]"
)


class Adapter(TorchTensors, TorchState, TorchSending, TorchModes, Framework):
    name = "torch"
    title = "PyTorch"
    version = str(torch.__version__)
    arrays = torch
    no_rule = _NO_RULE
    about_the_result = _ABOUT_THE_RESULT
    surplus_axis = _SURPLUS_AXIS
    shared_draw = re.compile("different inplace randomness on an unbatched tensor")
    needs_tape = re.compile("must override the setup_context|support saved tensor hooks")
    has_tape = has_jacobians = True
    dims_keywords = ("in_dims", "out_dims")
    vmap_options = ("randomness",)
    mutable = True
    has_fallback = True
    middle_name = "fallback"
    has_weak_scalars = True
    takes_f64 = True
    obeys_rounding_mode = True
    takes_any_out_dim = release.TAKES_ANY_OUT_DIM

    def vmap(
        self,
        function: Flat,
        in_dims: InDims,
        out_dims: OutDims,
        other: Vmap | None = None,
        **options: Any,
    ) -> Flat:
        dim = out_dims[0] if isinstance(out_dims, tuple) and len(out_dims) == 1 else None
        if other or dim is None or (dim and not self.takes_any_out_dim):
            return release.vmap(function, in_dims, out_dims, other, **options)

        # torch.vmap takes a third longer over a result in a tuple.
        def sole_output(*tensors: Tensor) -> Tensor:
            (output,) = function(*tensors)
            return output

        mapped = torch.vmap(sole_output, in_dims, dim, **options)
        return lambda *tensors: (mapped(*tensors),)

    def overloads(self, fn: Any) -> list[Sequence[inspect.Parameter]]:
        try:
            signatures = get_signature_for_torch_op(fn) or []
        except Exception:  # noqa: BLE001 - it knows only some types, and hashes the function
            return []
        return [list(signature.parameters.values()) for signature in signatures]

    @contextmanager
    def middle_way(self, function: Flat, in_dims: InDims, lane: Sequence[Tensor]) -> Iterator[Flat]:
        """No built-in rule can be switched off, so the function is made an op without one."""
        with as_op(function, len(lane), len(function(*lane))) as op:
            yield self.vmap(op, in_dims, 0)

    def peak_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int | None:
        return peak_bytes(partial(function, *inputs))

    def made_bytes(self, function: Flat, inputs: Sequence[Tensor]) -> int:
        with Footprint() as footprint:
            function(*inputs)
        return int(footprint.made_bytes)

    def classify(self, error: Exception) -> Refusal:
        message = str(error)
        if self.excuse(error):
            return Refusal.ALWAYS
        if _UNBATCHABLE.search(message):
            return Refusal.UNBATCHABLE
        return Refusal.NO_RULE if _NO_RULE.search(message) else Refusal.ARGUMENT

    def excuse(self, error: Exception) -> str | None:
        return release.excuse(error)

    def ops_without_rules(
        self, function: Flat, inputs: Sequence[Tensor], in_dims: InDims
    ) -> list[str]:
        """The fallback names each op in a warning, and lets the call go on."""
        call = partial(super().ops_without_rules, function, inputs, in_dims)
        last: list[str] = []
        with self.fallback(enabled=True):
            functorch._set_vmap_fallback_warning_enabled(True)
            caught = warnings_of(lambda: last.extend(call()))
        return [op for warning in caught for op in _FELL_BACK.findall(warning)] + last

    def switch_fallback(self, *, enabled: bool) -> bool:
        was_enabled: bool = functorch._is_vmap_fallback_enabled()
        functorch._set_vmap_fallback_enabled(enabled)
        functorch._set_vmap_fallback_warning_enabled(False)  # `state_preserved` restores it
        return was_enabled

    def vjp(
        self, function: Flat, primals: Sequence[Tensor], cotangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        with torch.inference_mode(False):  # in it, older releases give zeros
            return tuple(torch.func.vjp(function, *primals)[1](tuple(cotangents)))

    def taped_vjp(
        self, function: Flat, primals: Sequence[Tensor], cotangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        with torch.inference_mode(False), torch.enable_grad():
            # Under vmap `requires_grad_` is refused, even on a tensor that is not batched.
            leaves = [x.clone() if x.requires_grad else Parameter(x.clone()) for x in primals]
            outputs = function(*map(torch.clone, leaves))
            outputs = tuple(y if y.requires_grad else Parameter(y) for y in outputs)
            is_differentiated = any(primal.requires_grad for primal in primals)
            return torch.autograd.grad(
                outputs, leaves, cotangents, create_graph=is_differentiated, materialize_grads=True
            )

    def jvp(
        self, function: Flat, primals: Sequence[Tensor], tangents: Sequence[Tensor]
    ) -> tuple[Tensor, ...]:
        with torch.inference_mode(False):
            # Forward mode refuses a primal whose elements share memory, whatever the function.
            dense = tuple(primal.clone() for primal in primals)
            return tuple(torch.func.jvp(function, dense, tuple(tangents))[1])

    def jacobian(self, kind: str, function: Callable[..., Any], primals: Sequence[Tensor]) -> Any:
        with torch.inference_mode(False):
            transform = getattr(torch.func, kind)(function, tuple(range(len(primals))))
            return transform(*map(torch.clone, primals))
