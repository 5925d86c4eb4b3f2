"""Code that gives plain tensors the class of their example."""

from __future__ import annotations

import sys
from typing import Any

from .writer import Writer

_WRAPPER = (
    "torch.Tensor._make_wrapper_subclass("
    "{kind}, tensor.shape, tensor.stride(), tensor.storage_offset(), dtype={dtype})"
)


def _torch_subclass(writer: Writer, text: str, example: Any) -> str:
    from .._frameworks.torch import subclasses  # it imports PyTorch

    kind = writer.expression(type(example))
    attributes = {key: writer.expression(v, key) for key, v in subclasses.extras(example).items()}
    made = f"tensor.as_subclass({kind})"
    if inner := subclasses.inner_name(example):
        attributes[inner] = wrapped(writer, "tensor", getattr(example, inner))
        made = _WRAPPER.format(kind=kind, dtype=example.dtype)
    elif not attributes:
        return f"{text}.as_subclass({kind})"
    body = [
        f"wrapped = {made}",
        *(f"object.__setattr__(wrapped, {key!r}, {value})" for key, value in attributes.items()),
        "return wrapped",
    ]
    return f"{writer.program.function(f'as_{type(example).__name__}', ['tensor'], body)}({text})"


def wrapped(writer: Writer, text: str, example: Any) -> str:
    """As the framework's adapter wraps the tensor that `text` gives."""
    framework = writer.program.framework
    if framework.is_reference(example):
        return f"jax.new_ref({text})"
    is_subclass = framework.name == "torch" and type(example) is not sys.modules["torch"].Tensor
    return _torch_subclass(writer, text, example) if is_subclass else text
