"""What differs between releases of PyTorch. Importing this refuses one that is too old."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import torch
from torch._library.custom_ops import CustomOpDef

from ..base import Flat, InDims, OutDims, Tensor, Vmap
from ..release import numbers, require
from ..state import Setting

require("PyTorch", torch.__version__, "2.5")

_RELEASE = numbers(torch.__version__)

_Function = TypeVar("_Function", bound=Callable[..., Any])

# PyTorch's own, in which the dispatcher does not say where the ops were defined.
NAMESPACES = (
    *("_inductor_test", "_test", "c10d_functional", "coor", "debugprims", "device_mesh", "fsdp"),
    *("quantized_decomposed", "rngprims"),
)

functorch: Any = torch._C._functorch  # its stub lacks some functions

# Until then, an output that nothing batched reaches can only have the out-dim 0. A positive one
# gives wrong values or an error, and a negative one corrupts the heap (pytorch/pytorch#178425).
TAKES_ANY_OUT_DIM = _RELEASE >= (2, 14)


def overridden_ops() -> set[str]:
    """The built-in ops to which Python code other than PyTorch's own has given a batching rule."""
    modules = (sys.modules.get(f"torch._functorch.{name}") for name in ("predispatch", "vmap"))
    libraries = (getattr(module, "VMAP_DECOMPOSITIONS_LIB", None) for module in modules)
    keys = torch.library._impls.difference(*(own._op_impls for own in libraries if own))
    rules = (key for key in keys if key.endswith("/FuncTorchBatched") and key.startswith("aten/"))
    return {f"aten::{key.split('/')[1].partition('.')[0]}" for key in rules}


def never_compiled(function: _Function) -> _Function:
    """`torch.compile` starts no graph at it. Its own decorator would import all of the compiler."""
    frames: Any = torch._C._dynamo.eval_frame
    if hasattr(frames, "skip_code"):
        frames.skip_code(function.__code__)
    else:
        strategy = frames._FrameExecStrategy(frames._FrameAction.SKIP, frames._FrameAction.DEFAULT)
        frames.set_code_exec_strategy(function.__code__, strategy)
    return function


def vmap(
    function: Flat, in_dims: InDims, out_dims: OutDims, other: Vmap | None, **options: Any
) -> Flat:
    """`torch.vmap`. Where that would misplace an output's batch axis, it is moved afterwards."""
    transform: Vmap = partial(other or torch.vmap, **options)
    if TAKES_ANY_OUT_DIM or isinstance(out_dims, int) or not any(out_dims):
        return transform(function, in_dims, out_dims)
    # Only the call shows which outputs are batched, and vmap reads this list after the call.
    # Another vmap may read it before, and so gets 0 for all.
    safe_dims: Any = [0] * len(out_dims)

    def choosing_dims(*tensors: Tensor) -> list[Tensor]:
        outputs = function(*tensors)
        for index, (output, dim) in enumerate(zip(outputs, out_dims)):
            is_batched = functorch.maybe_get_level(output) == functorch.current_level()
            safe_dims[index] = dim if is_batched or dim is None else 0
        return list(outputs)

    def mapped(*tensors: Tensor) -> tuple[Tensor, ...]:
        outputs = (
            transform(function, in_dims, 0)
            if other
            else transform(choosing_dims, in_dims, safe_dims)
        )(*tensors)
        return tuple(
            output if given == wanted else output.movedim(given, wanted)
            for output, given, wanted in zip(outputs, safe_dims, out_dims)
        )

    return mapped


def excuse(error: Exception) -> str | None:
    if _RELEASE < (2, 6) and "savedLocalDispatchKeySet_" in str(error):
        return "nested vmap was not tried in full: PyTorch 2.5 fails at it for any `register_vmap`"
    return None


def _matmul_precision() -> str | None:
    try:
        return torch.get_float32_matmul_precision()
    except RuntimeError:  # the finer settings of later releases contradict it
        return None


def _set_matmul_precision(name: str | None) -> None:
    if name:
        torch.set_float32_matmul_precision(name)


def _precision(backend: str, op: str) -> Setting:
    switches: Any = torch._C
    read, write = switches._get_fp32_precision_getter, switches._set_fp32_precision_setter
    return Setting(partial(read, backend, op), partial(write, backend, op))


# Each may change those after it.
PRECISIONS = {"matmul precision": Setting(_matmul_precision, _set_matmul_precision)}
if hasattr(torch.backends, "fp32_precision"):
    PRECISIONS["precision"] = _precision("generic", "all")
    for op in ("all", "matmul", "conv", "rnn"):
        PRECISIONS[f"oneDNN's precision for {op}"] = _precision("mkldnn", op)


def _cudnn_allows_tf32() -> bool | None:
    try:
        return torch._C._get_cudnn_allow_tf32()
    except RuntimeError:  # as for the matmul precision
        return None


def _let_cudnn_use_tf32(allowed: bool | None) -> None:
    if allowed is not None:
        torch._C._set_cudnn_allow_tf32(allowed)


# The same, and they come after those.
GPU_PRECISIONS = {"cuDNN's TF32": Setting(_cudnn_allows_tf32, _let_cudnn_use_tf32)}
WITHOUT_TF32: dict[str, object] = {"matmul precision": "highest", "cuDNN's TF32": False}
if hasattr(torch.backends, "fp32_precision"):
    for op in ("matmul", "conv", "rnn"):
        GPU_PRECISIONS[f"CUDA's precision for {op}"] = _precision("cuda", op)
        WITHOUT_TF32[f"CUDA's precision for {op}"] = "ieee"


def tags_of(op: object) -> Sequence[torch.Tag]:
    """Those that the user gave a custom op, which takes some from 2.8."""
    return getattr(op, "_tags", None) or ()


def custom_op(
    namespace: str, name: str, schema: str, kernel: Callable[..., Any], tags: Sequence[torch.Tag]
) -> CustomOpDef:
    """With no kernel registered yet."""
    return CustomOpDef(namespace, name, schema, kernel, *([tags] if tags else []))


def autocast_dtypes(op: object) -> dict[str, torch.dtype]:
    """What `register_autocast` has set, by device. It came in 2.7, with an attribute for each."""
    dtypes = {device: getattr(op, f"_autocast_{device}_dtype", None) for device in ("cpu", "cuda")}
    dtypes.update(getattr(op, "_autocast_dtype", {}))
    return {device: dtype for device, dtype in dtypes.items() if dtype}
