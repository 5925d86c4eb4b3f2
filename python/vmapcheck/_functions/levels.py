"""Putting a function under a stack of vmaps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._arrays.host import Host
from .._frameworks.base import Flat, Framework, InDims, Tensor
from .batching import Batching


class Level(NamedTuple):
    """One vmap."""

    size: int
    in_dims: InDims
    out_dims: tuple[int, ...]  # empty if they do not matter
    chunk_size: int  # 0 for none
    is_loop: bool = False  # it stands for the loop in which lanes exchange values


def batch_axes(rank: int, levels: Sequence[Level], index: int) -> list[int]:
    """Those of an input of this rank, outermost level first."""
    axes = list(range(rank))
    return [axes.pop(dim) for level in levels if (dim := level.in_dims[index]) is not None]


def _under(framework: Framework, function: Flat, level: Level, **options: Any) -> Flat:
    in_dims, out, chunk_size = level.in_dims, level.out_dims or 0, level.chunk_size
    if chunk_size:
        options["chunk_size"] = chunk_size
    if any(dim is not None for dim in in_dims):
        return framework.vmap(function, in_dims, out, **options)

    def ignoring_the_last(*tensors: Tensor) -> tuple[Tensor, ...]:
        return function(*tensors[:-1])

    extra = framework.from_host(Host("f32", np.zeros(level.size, np.float32)))
    mapped = framework.vmap(ignoring_the_last, (*in_dims, 0), out, **options)
    return lambda *tensors: mapped(*tensors, extra)


def batch(
    framework: Framework, function: Flat, levels: Sequence[Level], batching: Batching
) -> Flat:
    """`levels` has the outermost first. One that batches no input batches an extra argument."""
    other = None if batching.vmap is None else partial(batching.transform, framework)
    for depth, level in enumerate(reversed(levels)):
        keywords = batching.keywords(framework, is_innermost=depth == 0)
        function = _under(framework, function, level, other=other, **keywords)
    return function
