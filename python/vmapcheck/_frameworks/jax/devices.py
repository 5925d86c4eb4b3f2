"""The names of JAX's devices, which are spelled as PyTorch spells them: "cuda:0", "cpu:1"."""

from __future__ import annotations

from typing import Any

import jax


def default_device() -> Any:
    chosen = getattr(jax.config, "jax_default_device", None)
    return chosen if isinstance(chosen, jax.Device) else jax.local_devices(backend=chosen)[0]


def name_of(device: Any) -> str:
    """Empty for a CPU that is the first of all devices, and is not passed over for another."""
    if device.platform == "cpu" and device == jax.local_devices()[0] == default_device():
        return ""
    # The platform of both CUDA and ROCm is "gpu".
    kind = str(device).partition(":")[0] if device.platform == "gpu" else device.platform
    return f"{kind}:{jax.local_devices(backend=device.platform).index(device)}"


def device_named(name: str) -> Any:
    kind, _, number = name.partition(":")
    try:
        return jax.local_devices(backend=kind)[int(number or 0)]
    except (RuntimeError, ValueError, IndexError):
        known = ", ".join(name_of(device) or "cpu" for device in jax.local_devices())
        raise ValueError(f"JAX has no device {name!r}; it has {known}") from None
