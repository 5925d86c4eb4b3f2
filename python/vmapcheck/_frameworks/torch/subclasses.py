"""Subclasses of `torch.Tensor`, to and from the plain tensors that hold their values.

A plain subclass holds its own values. A wrapper has none, and keeps a tensor in an attribute.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..._objects import reach
from ..tensors import Tensor

_torch: Any = torch  # its stubs lack what subclasses are made with


@contextmanager
def _without_overrides() -> Iterator[None]:
    with _torch._C.DisableTorchFunctionSubclass(), _torch._C._DisableTorchDispatch():
        yield


def _attributes(tensor: Tensor) -> dict[str, Any]:
    return {step.removeprefix("."): item for step, item in reach.attributes(tensor)}


def _is_wrapper(tensor: Tensor) -> bool:
    if type(tensor).__torch_dispatch__ is torch.Tensor.__torch_dispatch__:
        return False
    with _without_overrides():
        try:
            return bool(tensor.untyped_storage().data_ptr() == 0)
        except RuntimeError:  # some wrappers forbid the question
            return True


def inner_name(tensor: Tensor) -> str | None:
    """The attribute in which a wrapper keeps its values: its only tensor of its own shape."""
    if not _is_wrapper(tensor):
        return None
    names = [
        name
        for name, item in _attributes(tensor).items()
        if isinstance(item, torch.Tensor) and item.shape == tensor.shape and is_readable(item)
    ]
    return names[0] if len(names) == 1 else None


def is_readable(tensor: Tensor) -> bool:
    return not _is_wrapper(tensor) or inner_name(tensor) is not None


def overrides_functions(tensor: Tensor) -> bool:
    override = getattr(type(tensor).__torch_function__, "__func__", None)
    return override not in (None, _torch.Tensor.__torch_function__.__func__)


def extras(tensor: Tensor) -> dict[str, object]:
    inner = inner_name(tensor)
    return {name: item for name, item in _attributes(tensor).items() if name != inner}


def unwrap(tensor: Tensor) -> Tensor:
    if type(tensor) is torch.Tensor:
        return tensor
    if inner := inner_name(tensor):
        return unwrap(getattr(tensor, inner))
    with _without_overrides():
        return tensor.as_subclass(torch.Tensor)


def wrap(tensor: Tensor, example: Tensor) -> Tensor:
    """No constructor is called, since each class has its own."""
    kind = type(example)
    if kind is torch.Tensor:
        return tensor
    attributes = extras(example)
    if inner := inner_name(example):
        held = getattr(example, inner)
        attributes[inner] = wrap(tensor, held)
        dtype = tensor.dtype if held.dtype == example.dtype else example.dtype
        layout = tensor.shape, tensor.stride(), tensor.storage_offset()
        make = _torch.Tensor._make_wrapper_subclass
        wrapped = make(kind, *layout, dtype=dtype, device=tensor.device)
    else:
        wrapped = _torch.Tensor._make_subclass(kind, tensor)
    for name, item in attributes.items():
        object.__setattr__(wrapped, name, item)
    return wrapped
