"""PyTorch's tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import methodcaller
from typing import TYPE_CHECKING, Any

import torch

from ..._arrays.host import LONG_NAMES, Host, Staged, Strided, short_name
from ..._engine import NO_ALIAS
from ..tensors import Tensor, Tensors
from . import registry, statistics, subclasses
from .subclasses import unwrap

if TYPE_CHECKING:
    from ..._engine import Array

_GUARD_BYTES = len(Staged.GUARD)
_DTYPES = {
    short: getattr(torch, long) for short, long in LONG_NAMES.items() if hasattr(torch, long)
}


def span_of(tensor: Tensor) -> int:
    """The elements from its first to its last, with those between."""
    return 1 + sum(int(stride * (n - 1)) for stride, n in zip(tensor.stride(), tensor.shape))


def _copy(tensor: Tensor, clone: Callable[[Tensor], Tensor] = methodcaller("clone")) -> Tensor:
    """With the same strides, which `clone` keeps only if they leave no gaps."""
    if tensor.layout is not torch.strided or tensor.is_nested or tensor.is_contiguous():
        return clone(tensor)
    flat = clone(tensor.as_strided((span_of(tensor),), (1,)))
    return flat.as_strided(tensor.shape, tensor.stride())


class TorchTensors(Tensors):
    plain_class = torch.Tensor
    extras = staticmethod(subclasses.extras)
    registered_node = staticmethod(registry.node_of)
    registration = staticmethod(registry.registration)

    def is_tensor(self, value: object) -> bool:
        return isinstance(value, torch.Tensor) and subclasses.is_readable(value)

    def device_of(self, tensor: Tensor) -> str:
        return "" if tensor.is_cpu or tensor.is_meta else str(tensor.device)

    def device_named(self, name: str) -> str:
        try:
            tensor = torch.empty(0, device=name)
        except (RuntimeError, AssertionError, ImportError) as error:
            reason = str(error).strip().partition("\n")[0].partition(". ")[0]
            raise ValueError(f"PyTorch has no device {name!r}: {reason}") from None
        if tensor.is_meta:
            raise ValueError("a tensor on meta has no values to check")
        return self.device_of(tensor)

    def to_host(self, tensor: Tensor) -> Host:
        tensor = tensor if type(tensor) is torch.Tensor else unwrap(tensor)
        dtype = short_name(tensor.dtype)
        if tensor.layout is not torch.strided:
            raise TypeError(f"vmapcheck takes dense tensors, not {tensor.layout}")
        if tensor.is_meta:
            raise TypeError("vmapcheck takes tensors that have values, and one on meta has none")
        if not tensor.is_cpu:
            tensor = _copy(tensor.detach(), methodcaller("cpu"))
        if dtype == "bf16":
            return Host(dtype, tensor.detach().view(torch.int16).numpy(force=True).view("u2"))
        return Host(dtype, tensor.numpy(force=True))

    def from_host(self, host: Host) -> Tensor:
        if host.dtype == "bf16":
            return torch.from_numpy(host.data.copy().view("i2")).view(torch.bfloat16)
        return torch.from_numpy(host.data.copy())

    def from_strided(self, array: Strided) -> Tensor:
        assert isinstance(array, Staged), "a tensor may outlive the memory that the engine lends"
        storage = torch.frombuffer(array.buffer, dtype=_DTYPES[array.dtype], offset=_GUARD_BYTES)
        # Detached, it is no view: autograd treats it as it would a tensor of the user's.
        return storage.as_strided(array.shape, array.strides, array.offset).detach()

    def from_engine(self, arrays: Sequence[Array]) -> list[Tensor]:
        """Shaping each in place is the quickest way that keeps the guard within its storage."""
        return [
            torch.frombuffer(copy, dtype=_DTYPES[dtype], offset=_GUARD_BYTES).as_strided_(
                shape, strides, offset + lead
            )
            for copy, dtype, shape, strides, offset, lead in arrays
        ]

    def wrap(self, tensor: Tensor, example: Tensor) -> Tensor:
        return subclasses.wrap(self.placed(tensor, example), example)

    def caveat(self, example: Tensor) -> str | None:
        if not subclasses.overrides_functions(example):
            return None
        return (
            f"torch.vmap makes a plain tensor of a batched {type(example).__name__}, so its "
            "__torch_function__ runs only in the loop"
        )

    def expendable(self, value: Any) -> object:
        if not self.is_tensor(value):
            return value.clone() if isinstance(value, torch.Tensor) else value
        return subclasses.wrap(_copy(unwrap(value)), value)

    def declared_writes(self, function: Callable[..., Any], inputs: Sequence[Tensor]) -> set[int]:
        if len(inputs) < statistics.FEWEST_TENSORS:
            return set()
        with (updates := statistics.Updates()), suppress(Exception):
            function(*inputs)
        return {i for i, x in enumerate(inputs) if any(x is other for other in updates.written)}

    def counted_a_write(self, tensor: Tensor) -> bool:
        return not tensor.is_inference() and bool(tensor._version)

    def aliases_of(self, outputs: Sequence[Tensor], inputs: Sequence[Tensor]) -> list[int]:
        tensors = (x if type(x) is torch.Tensor else unwrap(x) for x in (*inputs, *outputs))
        # The tangent that forward mode gives a constant result has no memory.
        addresses = [
            object() if x._is_zerotensor() else x.untyped_storage().data_ptr() for x in tensors
        ]
        places = dict(zip(reversed(addresses[: len(inputs)]), reversed(range(len(inputs)))))
        return [places.get(address, NO_ALIAS) for address in addresses[len(inputs) :]]
