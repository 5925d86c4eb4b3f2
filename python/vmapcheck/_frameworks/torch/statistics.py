"""Finding the running statistics that a call updates.

PyTorch does not count those writes, and with a momentum of 0 they change no finite value.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

FEWEST_TENSORS = 3  # of a norm that keeps statistics: its input, the means and the variances

_NORMS = re.compile(r"(_?native_)?(batch|instance)_norm(_legit)?")


def _copy(value: Any) -> Any:
    return value.detach().clone() if isinstance(value, torch.Tensor) else value


class Updates(TorchFunctionMode):
    """It tries each such norm on copies, and sees where a NaN in the input gets to."""

    def __init__(self) -> None:
        super().__init__()
        self.written: list[torch.Tensor] = []

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if _NORMS.fullmatch(getattr(func, "__name__", "")):
            with suppress(Exception):
                others, keywords = [*map(_copy, args[1:])], {k: _copy(kwargs[k]) for k in kwargs}
                func(torch.full_like(args[0], math.nan), *others, **keywords)
                pairs = zip((*args[1:], *kwargs.values()), (*others, *keywords.values()))
                self.written += [
                    given
                    for given, copy in pairs
                    if isinstance(copy, torch.Tensor) and copy.isnan().sum() > given.isnan().sum()
                ]
        return func(*args, **kwargs)
