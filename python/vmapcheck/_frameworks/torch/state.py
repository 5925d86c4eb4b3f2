"""PyTorch's settings, and saving its tensors."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch._library.custom_ops import OPDEFS
from torch.autograd.grad_mode import _unsafe_preserve_version_counter

from ..._engine import same_bytes
from ..._objects.places import BYTES_FOR_ONE_COST, Saved
from ..._objects.reach import is_a
from ..state import Setting, State
from . import kernels, release
from .release import functorch

_WORDS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
# Each has a `_get_` and a `_set_` in torch._C. `torch.backends` may be frozen against assignment.
_SWITCHES = (
    *("mkldnn_enabled", "mkldnn_deterministic", "nnpack_enabled", "qengine"),
    *("cudnn_enabled", "cudnn_benchmark", "cudnn_deterministic"),
    *("cpu_allow_fp16_reduced_precision_reduction", "math_sdp_allow_fp16_bf16_reduction"),
    *("deterministic_fill_uninitialized_memory", "autograd_fallback_mode"),
)
_WITHOUT_OVERRIDES = (torch.Tensor, torch.nn.Parameter)
_ATTENTION_KERNELS = ("flash", "math", "mem_efficient", "cudnn")


def warnings_of(call: Callable[[], object]) -> list[str]:
    """`torch.ops` prints most warnings of C++. Inside `apply_` they become Python's instead."""

    def on_the_element(element: float) -> float:
        call()
        return element

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.zeros(1, device="cpu").apply_(on_the_element)
    return [str(warning.message) for warning in caught]


def _fallback_warns() -> bool:
    """The switch cannot be read, so an op without a rule tries it."""
    was_enabled = functorch._is_vmap_fallback_enabled()
    functorch._set_vmap_fallback_enabled(True)
    try:
        lanes = torch.zeros(1, 1, dtype=torch.float32, device="cpu")
        return bool(warnings_of(partial(torch.vmap(torch.histc), lanes)))
    finally:
        functorch._set_vmap_fallback_enabled(was_enabled)


def _flushes_denormals() -> bool:
    return float.fromhex("0x1p-1022") / 2 == 0


def _autocast(device: str) -> Mapping[str, Setting]:
    is_on = partial(torch.is_autocast_enabled, device), partial(torch.set_autocast_enabled, device)
    dtype = partial(torch.get_autocast_dtype, device), partial(torch.set_autocast_dtype, device)
    return {f"{device} autocast": Setting(*is_on), f"{device} autocast dtype": Setting(*dtype)}


def _switch(reader: str, writer: str) -> Setting:
    return Setting(getattr(torch._C, reader), getattr(torch._C, writer))


_SETTINGS: Mapping[str, Setting] = {
    "default dtype": Setting(torch.get_default_dtype, torch.set_default_dtype),
    "grad mode": Setting(torch.is_grad_enabled, torch.set_grad_enabled),
    "forward grad mode": _switch("_is_fwd_grad_enabled", "_set_fwd_grad_enabled"),
    "anomalies": Setting(
        lambda: (torch.is_anomaly_enabled(), torch.is_anomaly_check_nan_enabled()),
        lambda modes: torch.set_anomaly_enabled(*modes),
    ),
    **_autocast("cpu"),
    **_autocast("cuda"),
    "autocast cache": Setting(torch.is_autocast_cache_enabled, torch.set_autocast_cache_enabled),
    **release.PRECISIONS,
    "determinism": Setting(torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode),
    "fallback": Setting(functorch._is_vmap_fallback_enabled, functorch._set_vmap_fallback_enabled),
    "fallback's warning": Setting(_fallback_warns, functorch._set_vmap_fallback_warning_enabled),
    "denormals": Setting(_flushes_denormals, torch.set_flush_denormal),
    "threads": Setting(torch.get_num_threads, torch.set_num_threads),
    "attention's fast path": Setting(
        torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled
    ),
    **{name: _switch(f"_get_{name}", f"_set_{name}") for name in _SWITCHES},
    **{
        f"{name} attention": _switch(f"_get_{name}_sdp_enabled", f"_set_sdp_use_{name}")
        for name in _ATTENTION_KERNELS
    },
    "random state": Setting(
        lambda: torch.get_rng_state().numpy().tobytes(),
        lambda state: torch.set_rng_state(torch.frombuffer(bytearray(state), dtype=torch.uint8)),
    ),
}


def _words_of(tensor: torch.Tensor) -> torch.Tensor:
    """Its memory as integers, in which a NaN equals itself. Autograd counts no write to them."""
    size = min(tensor.element_size(), 8)
    count = tensor.element_size() // size
    shape = [n if stride else min(n, 1) for n, stride in zip(tensor.size(), tensor.stride())]
    strides = [stride * count for stride in tensor.stride()]
    words = torch.empty(0, dtype=_WORDS[size], device=tensor.device)
    offset = tensor.storage_offset() * count
    words.set_(tensor.untyped_storage(), offset, (*shape, count), (*strides, 1))
    if not (words.is_contiguous() and words.numel()):
        return words
    with suppress(RuntimeError):  # wider words are quicker to compare, if they fit
        return words.view(-1).view(torch.int64)
    return words.view(-1)


def _has_plain_memory(tensor: torch.Tensor) -> bool:
    """A subclass that wraps other tensors has none, and those are saved in their own right."""
    is_wrapper = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    is_special = tensor.is_meta or tensor.is_nested or tensor.is_quantized or is_wrapper
    return tensor.layout is torch.strided and not is_special


class _SavedTensor(Saved):
    """Its values, its layout, and what autograd knows of it."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self.owner = tensor
        with torch._C.DisableTorchFunctionSubclass():
            self._data = tensor.data
            self._class, self._grad = type(tensor), _grad_of(tensor)
            self._is_leaf, self._requires_grad = tensor.is_leaf, tensor.requires_grad
            self._words = _words_of(tensor) if _has_plain_memory(tensor) else None
            self._version = (
                None if tensor.is_inference() else _unsafe_preserve_version_counter(tensor)
            )
            self._facts = self._present_facts()
            if self._words is not None:
                self._copy = self._words.clone()
                is_packed = tensor.is_cpu and self._words.is_contiguous()
                self._packed_bytes = self._words.nbytes if is_packed else 0
                self._storage = self._words.untyped_storage()
                self._storage_bytes = self._storage.nbytes()
                self.cost = 2 + self._copy.nbytes // BYTES_FOR_ONE_COST
            elif tensor.is_sparse:
                self._data = self._data.clone()

    def _present_facts(self) -> tuple[object, ...]:
        tensor = self.owner
        version = tensor._version if self._version else None
        facts = type(tensor), id(_grad_of(tensor)), tensor.requires_grad, version, tensor.dtype
        if self._words is None or type(tensor) is not self._class:
            return facts
        return facts, tensor.data_ptr(), tensor.size(), tensor.stride()

    def has_changed(self) -> bool:
        if type(self.owner) in _WITHOUT_OVERRIDES:
            facts = self._present_facts()
        else:
            with torch._C.DisableTorchFunctionSubclass():
                facts = self._present_facts()
        if facts != self._facts:
            return True
        return self._words is not None and not self._has_its_values(self._words)

    def _has_its_values(self, words: torch.Tensor) -> bool:
        """An op takes longer to start than a small tensor takes to compare."""
        if self._packed_bytes and self._storage.nbytes() == self._storage_bytes:
            return same_bytes(words.data_ptr(), self._copy.data_ptr(), self._packed_bytes)
        return words.equal(self._copy)

    def restore(self) -> None:
        tensor = self.owner
        with torch._C.DisableTorchFunctionSubclass():
            if self._words is not None:
                if not torch.equal(self._words, self._copy):
                    self._words.copy_(self._copy)
                tensor.data = self._data
            elif tensor.is_sparse:
                tensor.data = self._data.clone()
            if self._is_leaf and not tensor.is_leaf:  # a write made it a part of a graph
                with suppress(RuntimeError):  # a view cannot be taken out again
                    tensor.detach_()
            if self._is_leaf and tensor.is_leaf:
                tensor.requires_grad, tensor.grad = self._requires_grad, self._grad
            tensor.__class__ = self._class
            if self._version:
                self._version.__exit__()  # or a backward pass that is pending would be refused
            self._facts = self._present_facts()


def _grad_of(tensor: torch.Tensor) -> torch.Tensor | None:
    return tensor.grad if tensor.is_leaf or tensor.retains_grad else None


class TorchState(State):
    def settings(self) -> Mapping[str, Setting]:
        return {**super().settings(), **_SETTINGS}

    def is_module(self, value: object) -> bool:
        return is_a(value, (torch.nn.Module, torch.optim.Optimizer))

    def is_transient(self, value: Any) -> bool:
        return self.is_tensor(value) and torch._C._functorch.is_functorch_wrapped_tensor(value)

    def save(self, value: Any) -> Saved | None:
        if is_a(value, torch.Tensor):
            return None if functorch.is_functorch_wrapped_tensor(value) else _SavedTensor(value)
        return super().save(value)

    def seed(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)

    def save_generator(self, value: Any) -> Callable[[], object] | None:
        if is_a(value, torch.Generator):
            return partial(value.set_state, value.get_state())
        return super().save_generator(value)

    def members(self, value: Any) -> list[object] | None:
        kind = type(value)
        if issubclass(kind, torch.Tensor):
            with torch._C.DisableTorchFunctionSubclass():
                return [_grad_of(value), vars(value)]
        if issubclass(kind, (torch._ops.OpOverload, torch._ops.OpOverloadPacket)):
            return [OPDEFS.get(qualified_name(value))]
        if issubclass(kind, torch.jit.ScriptModule):
            return [*value.parameters(), *value.buffers()]
        return [function] if (function := kernels.function_of(value)) else None

    def ops_named(self, words: Iterable[str]) -> Iterable[object]:
        named = set(words)
        return [op for op in OPDEFS.values() if op._name in named]


def qualified_name(op: object) -> str:
    """Of an overload or a packet, as in "aten::add"."""
    return "::".join(str(op).split(".")[:2])
