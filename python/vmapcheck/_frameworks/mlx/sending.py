"""Sending MLX's objects to a fresh interpreter."""

from __future__ import annotations

from typing import Any

import mlx.core as mx

from ..sending import Sending
from .tensors import MlxTensors


def _array(host: Any) -> mx.array:
    array: mx.array = MlxTensors().from_host(host)
    return array


def _constant(name: str) -> object:
    return getattr(mx, name)


class MlxSending(Sending):
    def reduce(self, value: object) -> tuple[Any, ...] | None:
        # Older releases refuse to pickle the first, and turn the second into f32.
        if isinstance(value, mx.array) and value.dtype in (mx.bfloat16, mx.float64):
            return _array, (MlxTensors().to_host(value),)
        if isinstance(value, mx.Dtype):
            return _constant, (str(value).rpartition(".")[2].replace("bool", "bool_"),)
        return None
