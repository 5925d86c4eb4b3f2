"""Sending MLX's objects to a fresh interpreter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mlx.core as mx

from ..._arrays.host import Host
from ..._arrays.layout import is_strided, staged_with
from ..sending import Sending, imported
from .tensors import MlxTensors


def _array(host: Host, strides: Sequence[int]) -> object:
    return MlxTensors().from_strided(staged_with(host, strides))


class MlxSending(Sending):
    def reduce(self, value: object) -> tuple[Any, ...] | None:
        if isinstance(value, mx.array):
            host = MlxTensors().to_host(value)
            # Pickle drops the strides. Older releases also refuse bf16, and turn f64 into f32.
            if is_strided(host) or host.dtype in ("bf16", "f64"):
                return _array, (host, host.strides)
        if isinstance(value, mx.Dtype):
            return imported, ("mlx.core", str(value).rpartition(".")[2].replace("bool", "bool_"))
        return None
