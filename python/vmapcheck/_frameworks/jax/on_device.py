"""JAX, on another device than its first CPU."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import jax
import numpy as np

from ..tensors import DeviceLostError
from . import Adapter
from .devices import device_named


class OnDevice(Adapter):
    def __init__(self, device: str) -> None:
        self.device = device

    def placing(self) -> Any:
        """It is a setting, so workers get it, and an array that they unpickle goes there too."""
        return jax.default_device(device_named(self.device))


class OnGpu(OnDevice):
    left_out: ClassVar[Mapping[str, str]] = {
        axis: reason for axis, reason in Adapter.left_out.items() if axis != "leaks"
    }

    def require_device(self) -> None:
        try:
            np.asarray(jax.device_put(np.zeros(1, np.float32), device_named(self.device)))
        except RuntimeError as error:
            raise DeviceLostError(error) from error

    def bytes_on_device(self) -> int:
        return int((device_named(self.device).memory_stats() or {}).get("bytes_in_use", 0))

    def full_precision(self) -> Any:
        return jax.default_matmul_precision("highest")


def adapter_for(device: str) -> Adapter:
    return (OnDevice if device.startswith("cpu") else OnGpu)(device)
