"""The settings under which a failure was found, where they are not a fresh interpreter's."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from enum import Enum
from typing import Any

from .._frameworks.base import Framework

_JAX_DEFAULTS = {
    "jax_enable_x64": False,
    "jax_default_matmul_precision": None,
    "jax_numpy_rank_promotion": "allow",
    "jax_numpy_dtype_promotion": "standard",
    "jax_default_prng_impl": "threefry2x32",
    "jax_disable_jit": False,
    "jax_debug_nans": False,
    "jax_debug_infs": False,
    "jax_check_tracer_leaks": False,
}

# By its name in `Framework.settings`: the default's `repr`, and the statement that sets another.
_STATEMENTS: Mapping[str, tuple[str, str]] = {
    "default dtype": ("torch.float32", "torch.set_default_dtype({})"),
    "matmul precision": ("'highest'", "torch.set_float32_matmul_precision({})"),
    "precision": ("'none'", "torch.backends.fp32_precision = {}"),
    **{
        f"oneDNN's precision for {op}": (
            "'none'",
            f"torch.backends.mkldnn.{op}.fp32_precision = {{}}",
        )
        for op in ("matmul", "conv", "rnn")
    },
    "cuDNN's TF32": ("True", "torch.backends.cudnn.allow_tf32 = {}"),
    "determinism": ("0", "torch.set_deterministic_debug_mode({})"),
    "anomalies": ("(False, True)", "torch.set_anomaly_enabled{}"),
    "denormals": ("False", "torch.set_flush_denormal({})"),
    "mkldnn_enabled": ("True", "torch.backends.mkldnn.enabled = {}"),
    "attention's fast path": ("True", "torch.backends.mha.set_fastpath_enabled({})"),
    # These govern the CPU's kernels too.
    "flash attention": ("True", "torch.backends.cuda.enable_flash_sdp({})"),
    "math attention": ("True", "torch.backends.cuda.enable_math_sdp({})"),
    **{
        name: (repr(default), f'jax.config.update("{name}", {{}})')
        for name, default in _JAX_DEFAULTS.items()
    },
}


def device(framework: Framework) -> str:
    """An expression for the one that the check ran on."""
    kind, _, number = framework.device.partition(":")
    if framework.name == "jax":
        return f"jax.local_devices(backend={kind!r})[{number}]"
    return f"torch.device({framework.device!r})"


def statements(framework: Framework) -> list[str]:
    """They come first, since they decide how tensors are made."""
    lines = []
    if framework.device and framework.name == "jax":
        lines.append(f'jax.config.update("jax_default_device", {device(framework)})')
    for name, value in framework.read_settings().items():
        if name in _STATEMENTS and value is not None:
            default, statement = _STATEMENTS[name]
            text = repr(value.value if isinstance(value, Enum) else value)
            lines += [statement.format(text)] * (text != default)
    return lines


def modes(framework: Framework) -> list[str]:
    """The context managers to make the inputs and the calls in."""
    if framework.name != "torch":
        return []
    torch: Any = sys.modules["torch"]
    is_inference = torch.is_inference_mode_enabled()
    found = ["torch.inference_mode()"] * is_inference
    if torch.is_grad_enabled() == is_inference:  # inference mode turns it off by itself
        found.append("torch.enable_grad()" if is_inference else "torch.no_grad()")
    for device in filter(torch.is_autocast_enabled, ("cpu", "cuda")):
        found.append(f'torch.autocast("{device}", {torch.get_autocast_dtype(device)})')
    return found
