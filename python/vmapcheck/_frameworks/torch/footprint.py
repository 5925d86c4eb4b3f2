"""Adding up the tensors that a call makes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class Footprint(TorchFunctionMode):
    """A dispatch mode would see inside composite ops, but takes seconds to import the compiler."""

    made_bytes = 0

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **kwargs or {})
        for tensor in result if isinstance(result, (tuple, list)) else (result,):
            is_new = isinstance(tensor, torch.Tensor) and all(tensor is not arg for arg in args)
            if is_new and tensor._base is None:
                self.made_bytes += tensor.numel() * tensor.element_size()
        return result
