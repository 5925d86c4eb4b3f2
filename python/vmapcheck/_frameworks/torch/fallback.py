"""A function as an op that has no batching rule."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from ..base import Flat, Tensor


@contextmanager
def as_op(function: Flat, input_count: int, output_count: int) -> Iterator[Flat]:
    def kernel(*tensors: Tensor) -> object:
        outputs = function(*tensors)
        return outputs if output_count > 1 else outputs[0]

    def flat(*tensors: Tensor) -> tuple[Tensor, ...]:
        outputs = op(*tensors)
        return outputs if output_count > 1 else (outputs,)

    inputs = ", ".join(f"Tensor x{i}" for i in range(input_count))
    scoped: Any = torch.library._scoped_library
    with scoped("vmapcheck", "FRAGMENT") as library:
        library.define(f"lane({inputs}) -> ({', '.join(['Tensor'] * output_count)})")
        library.impl("lane", kernel, "CompositeImplicitAutograd")
        op = torch.ops.vmapcheck.lane.default
        yield flat
