"""Putting a function under a stack of vmaps."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ._frameworks.base import Flat, Framework, InDims, Tensor
from ._host import Host

# From the engine: the batch size, in-dims, out-dims (None if they do not matter) and chunk size.
Level = tuple[int, InDims, tuple[int, ...] | None, int | None]


def _under(framework: Framework, function: Flat, level: Level) -> Flat:
    size, in_dims, out_dims, chunk_size = level
    out = 0 if out_dims is None else out_dims
    if any(dim is not None for dim in in_dims):
        return framework.vmap(function, in_dims, out, chunk_size)

    def ignoring_the_last(*tensors: Tensor) -> tuple[Tensor, ...]:
        return function(*tensors[:-1])

    extra = framework.from_host(Host("f32", np.zeros(size, np.float32)))
    mapped = framework.vmap(ignoring_the_last, (*in_dims, 0), out, chunk_size)
    return lambda *tensors: mapped(*tensors, extra)


def batch(framework: Framework, function: Flat, levels: Sequence[Level]) -> Flat:
    """`levels` has the outermost first. One that batches no input batches an extra argument."""
    for level in reversed(levels):
        function = _under(framework, function, level)
    return function
