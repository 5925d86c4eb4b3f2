"""MLX's arrays."""

from __future__ import annotations

import math
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import TYPE_CHECKING

import mlx.core as mx
import numpy as np

from ..._arrays.host import LONG_NAMES, STORAGE, Host, Strided, short_name
from ..tensors import Tensor, Tensors

if TYPE_CHECKING:
    from ..._engine import Array

_DTYPES = {short: getattr(mx, long, None) for short, long in LONG_NAMES.items()} | {
    "bool": mx.bool_
}


@lru_cache(1024)
def _row_major(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class MlxTensors(Tensors):
    plain_class = mx.array

    def is_tensor(self, value: object) -> bool:
        return isinstance(value, mx.array)

    def to_host(self, tensor: Tensor) -> Host:
        dtype = short_name(tensor.dtype)
        bits = tensor.view(mx.uint16) if dtype == "bf16" else tensor
        # An error that NumPy met while evaluating it would end the process.
        mx.eval(bits)
        return Host(dtype, np.asarray(bits))

    def from_host(self, host: Host) -> Tensor:
        flags = host.data.flags  # `mx.array` makes the copy, if it can read the array
        # NumPy's flag ignores the stride of an axis of one, but MLX refuses any that is negative.
        is_dense = flags.c_contiguous and min(host.data.strides, default=0) >= 0
        data = host.data if is_dense and flags.writeable else host.data.copy()
        if host.dtype == "bf16":
            return mx.array(data).view(mx.bfloat16)
        # Unless it is asked for, f64 becomes f32.
        return mx.array(data, _DTYPES[host.dtype])

    def from_strided(self, array: Strided) -> Tensor:
        if (host := array.host).data.flags.c_contiguous:
            return self.from_host(host)
        storage = self.from_host(Host(array.dtype, array.storage))
        view = mx.as_strided(storage, array.shape, array.strides, array.offset)
        mx.eval(view)
        return view

    def from_engine(self, arrays: Sequence[Array]) -> list[Tensor]:
        """Nearly all are row-major, and take a shorter way."""
        return [
            mx.array(np.ndarray(shape, STORAGE[dtype], memory), _DTYPES[dtype])
            if dtype != "bf16" and strides == _row_major(shape)
            else self.from_strided(Strided(memory, dtype, shape, strides, offset))
            for memory, dtype, shape, strides, offset, _ in arrays
        ]

    def expendable(self, value: object) -> object:
        """`+=` and item assignment change an array in place, but not a copy of it."""
        return copy(value) if self.is_tensor(value) else value
