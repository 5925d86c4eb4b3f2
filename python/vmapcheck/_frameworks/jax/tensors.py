"""JAX's arrays."""

from __future__ import annotations

import jax
import numpy as np
from jax.extend.core.primitives import convert_element_type_p

from ..._host import Host, short_name
from ..tensors import Tensor, Tensors


def _is_key(tensor: Tensor) -> bool:
    return jax.numpy.issubdtype(tensor.dtype, jax.dtypes.prng_key)


def bare(tensor: Tensor) -> Tensor:
    """A typed key's bits, along a new last axis; any other array as it is."""
    return jax.random.key_data(tensor) if _is_key(tensor) else tensor


class JaxTensors(Tensors):
    def is_tensor(self, value: object) -> bool:
        return isinstance(value, jax.Array)

    def to_host(self, tensor: Tensor) -> Host:
        data = np.asarray(bare(tensor))
        dtype = short_name(data.dtype)
        return Host(dtype, data.view("u2") if dtype == "bf16" else data)

    def from_host(self, host: Host) -> Tensor:
        # device_put compiles nothing, but may keep the memory that it is given.
        data = host.data.copy()
        return jax.device_put(data.view(jax.dtypes.bfloat16) if host.dtype == "bf16" else data)

    def dress(self, tensor: Tensor, example: Tensor) -> Tensor:
        if _is_key(example):
            return jax.random.wrap_key_data(tensor, impl=jax.random.key_impl(example))
        if example.weak_type:
            return convert_element_type_p.bind(
                tensor, new_dtype=tensor.dtype, weak_type=True, sharding=None
            )
        return tensor

    def expendable(self, value: object) -> object:
        """A function may donate its argument, which deletes it."""
        return jax.device_put(value, may_alias=False) if self.is_tensor(value) else value
