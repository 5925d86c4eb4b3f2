"""Putting a function under a stack of vmaps."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._arrays.host import Host, Staged, Strided
from .._frameworks.base import Flat, Framework, InDims, Tensor
from .batching import Batching
from .function import Function

# Two inputs that lie in one memory. The first is a view of the second with these strides, or
# without them the very same tensor.
Sharing = tuple[int, int, tuple[int, ...] | None]


class Level(NamedTuple):
    """One vmap."""

    size: int
    in_dims: InDims
    out_dims: tuple[int | None, ...]  # empty if they do not matter
    chunk_size: int  # 0 for none
    is_loop: bool = False  # it stands for the loop in which lanes exchange values
    # These two say how the outermost is called; see modes.py.
    mode: int = 0
    sharing: Sharing | None = None


def batch_axes(rank: int, levels: Sequence[Level], index: int) -> list[int]:
    """Those of an input of this rank, outermost level first."""
    axes = list(range(rank))
    return [axes.pop(dim) for level in levels if (dim := level.in_dims[index]) is not None]


def with_equal_lanes(array: Strided, levels: Sequence[Level], index: int) -> Strided:
    """A copy of an input, with its first lane in every lane."""
    copy, axes = Staged(array), batch_axes(len(array.shape), levels, index)
    first = tuple(slice(1 if axis in axes else None) for axis in range(len(array.shape)))
    copy.host.data[...] = array.host.data[first]
    return copy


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


def _stacked(lanes: Sequence[Host]) -> Host:
    return Host(lanes[0].dtype, np.stack([lane.data for lane in lanes]))


def _in_step(
    framework: Framework, function: Flat, level: Level, axis_name: Hashable, *tensors: Tensor
) -> tuple[Tensor, ...]:
    """The lanes are on the first axis. NumPy slices and stacks them, which compiles nothing."""

    def lanes_of(tensor: Tensor, dim: int | None) -> list[Tensor]:
        host = framework.to_host(tensor)
        if dim is None:
            return [tensor] * level.size
        return [framework.from_host(Host(host.dtype, np.asarray(lane))) for lane in host.data]

    lanes = list(zip(*map(lanes_of, tensors, level.in_dims)))
    outputs = zip(*framework.run_in_step(function, axis_name, lanes))
    return tuple(framework.from_host(_stacked([*map(framework.to_host, y)])) for y in outputs)


def results_in_step(
    function: Function, inputs: Sequence[Host], levels: Sequence[Level]
) -> list[Host]:
    """What the loop gives for a whole case with collectives, with the levels' axes first."""
    framework, (level, *inner) = function.framework, levels
    moved = [
        x if dim is None else Host(x.dtype, np.moveaxis(x.data, dim, 0))
        for x, dim in zip(inputs, level.in_dims)
    ]
    if not inner:
        tensors = map(framework.from_host, moved)
        outputs = _in_step(framework, function, level, function.batching.axis_name, *tensors)
        return list(map(framework.to_host, outputs))
    lanes = (
        [
            x if dim is None else Host(x.dtype, x.data[i, ...])
            for x, dim in zip(moved, level.in_dims)
        ]
        for i in range(level.size)
    )
    return list(map(_stacked, zip(*(results_in_step(function, lane, inner) for lane in lanes))))


def batch(
    framework: Framework, function: Flat, levels: Sequence[Level], batching: Batching
) -> Flat:
    """`levels` has the outermost first. One that batches no input batches an extra argument."""
    if levels and levels[0].is_loop:
        return partial(_in_step, framework, function, levels[0], batching.axis_name)
    other = None if batching.vmap is None else partial(batching.transform, framework)
    for depth, level in enumerate(reversed(levels)):
        keywords = batching.keywords(framework, is_innermost=depth == 0)
        function = _under(framework, function, level, other=other, **keywords)
    return function
