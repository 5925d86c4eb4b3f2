"""JAX's arrays and references, and the NumPy arrays that it takes for its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import jax
import numpy as np
from jax.extend.core.primitives import convert_element_type_p

from ..._arrays.host import Host, short_name
from ..._objects.tree import Node
from ..tensors import Tensor, Tensors
from . import registry
from .devices import default_device, device_named, name_of

_REFERENCE: Any = getattr(jax, "Ref", ())  # from JAX 0.8
_NUMBERS = (bool, int, float, complex, np.number, np.bool_)
_ALIGNMENT = 64
_WRITES = ("WriteEffect", "AccumEffect")


def _is_key(tensor: Tensor) -> bool:
    dtype = tensor.dtype
    return not isinstance(dtype, np.dtype) and jax.numpy.issubdtype(dtype, jax.dtypes.prng_key)


def _is_real_key(value: object) -> bool:
    return (
        isinstance(value, jax.Array) and not isinstance(value, jax.core.Tracer) and _is_key(value)
    )


def host_of(data: np.ndarray[Any, Any]) -> Host:
    dtype = short_name(data.dtype)
    return Host(dtype, data.view("u2") if dtype == "bf16" else data)


def bare(tensor: Tensor) -> Tensor:
    """A typed key's bits, along a new last axis; any other array as it is."""
    return jax.random.key_data(tensor) if _is_key(tensor) else tensor


class JaxTensors(Tensors):
    turns_tuples_to_lists = True
    plain_class = import_module("jax._src.array").ArrayImpl
    registration = staticmethod(registry.registration)

    def is_tensor(self, value: object) -> bool:
        return isinstance(value, jax.Array) or self.is_reference(value)

    def device_of(self, tensor: Tensor) -> str:
        """An array that is spread over several is checked on the first of all, as NumPy's are."""
        devices = (
            tensor.devices() if type(tensor) is self.plain_class or _is_real_key(tensor) else ()
        )
        return name_of(next(iter(devices)) if len(devices) == 1 else default_device())

    def device_named(self, name: str) -> str:
        return name_of(device_named(name))

    def is_convertible(self, value: object) -> bool:
        kinds = (np.number, np.bool_)
        return isinstance(value, np.ndarray) and any(
            jax.numpy.issubdtype(value.dtype, kind) for kind in kinds
        )

    def as_tensor(self, value: Any) -> Tensor | None:
        if type(value) is self.plain_class or isinstance(value, jax.Array):
            return value
        if self.is_reference(value):
            return value[...]
        if self.is_convertible(value):
            return jax.device_put(np.array(value))  # which compiles nothing for its shape
        return jax.numpy.array(value) if isinstance(value, _NUMBERS) else None

    def to_host(self, tensor: Tensor) -> Host:
        return host_of(np.asarray(bare(tensor[...] if self.is_reference(tensor) else tensor)))

    def from_host(self, host: Host) -> Tensor:
        # device_put compiles nothing. It keeps memory that is aligned, and copies any other again.
        memory = np.empty(host.data.nbytes + _ALIGNMENT, np.uint8)
        data = np.ndarray(
            host.data.shape, host.data.dtype, memory, -memory.ctypes.data % _ALIGNMENT
        )
        data[...] = host.data
        return jax.device_put(data.view(jax.dtypes.bfloat16) if host.dtype == "bf16" else data)

    def wrap(self, tensor: Tensor, example: Tensor) -> Tensor:
        if not self.is_reference(example):
            return tensor
        if _is_key(example):
            raise TypeError("vmapcheck takes no Ref of random keys; make the Ref in the function")
        return jax.new_ref(tensor)

    def dress(self, tensor: Tensor, example: Tensor) -> Tensor:
        if self.is_reference(example):  # a derivative is taken by the values that it starts with
            return tensor if self.is_reference(tensor) else jax.new_ref(tensor)
        if _is_key(example):
            return jax.random.wrap_key_data(tensor, impl=jax.random.key_impl(example))
        if example.weak_type:
            return convert_element_type_p.bind(
                tensor, new_dtype=tensor.dtype, weak_type=True, sharding=None
            )
        return tensor

    def expendable(self, value: Any) -> object:
        """A function may donate its argument, which deletes it."""
        if self.is_reference(value):
            return jax.new_ref(value[...])
        return jax.device_put(value, may_alias=False) if self.is_tensor(value) else value

    def is_reference(self, value: object) -> bool:
        return type(value) is not self.plain_class and isinstance(value, _REFERENCE)

    def declared_writes(self, function: Callable[..., Any], inputs: Sequence[Tensor]) -> set[int]:
        if not any(map(self.is_reference, inputs)):
            return set()
        try:
            jaxpr = jax.make_jaxpr(function)(*inputs).jaxpr
        except Exception:  # noqa: BLE001 - it can be run but not traced, so only values can tell
            return set()
        # An effect names its reference by the variable, or in older releases by its place.
        targets = [
            target
            for effect in jaxpr.effects
            if type(effect).__name__ in _WRITES
            for target in vars(effect).values()
        ]
        return {i for i, name in enumerate(jaxpr.invars) if name in targets or i in targets}

    def registered_node(self, value: object) -> Node | None:
        return None if self.is_tensor(value) else registry.node_of(value)
