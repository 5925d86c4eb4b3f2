"""Giving each lane of an input the strides of its example."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .host import Host, Staged, Strided


def is_strided(example: Host) -> bool:
    return not example.data.flags.c_contiguous


def staged_with(values: Host, strides: Sequence[int]) -> Staged:
    """A copy with these strides, in elements. Of values that share a place, the last stays."""
    shape = values.data.shape
    reaches = [stride * max(extent - 1, 0) for stride, extent in zip(strides, shape)]
    first = -sum(reach for reach in reaches if reach < 0)
    memory = memoryview(bytearray((sum(map(abs, reaches)) + 1) * values.data.itemsize))
    staged = Staged(Strided(memory, values.dtype, shape, tuple(strides), first))
    # Assigning to a view would go in an order that depends on where the batch axes are.
    places = np.tensordot(np.array(strides, np.intp), np.indices(shape), 1)
    staged.storage[first + places] = values.data
    return staged


def like_example(values: Host, example: Host, batch_axes: Sequence[int] = ()) -> Staged:
    """The lanes lie one after another, each laid out as the example is."""
    shape, lane_strides = values.data.shape, example.strides
    span = 1 + sum(abs(stride) * (n - 1) for stride, n in zip(lane_strides, example.data.shape))
    strides = dict(zip((a for a in range(len(shape)) if a not in batch_axes), lane_strides))
    for axis in reversed(batch_axes):
        strides[axis] = span
        span *= max(shape[axis], 1)
    return staged_with(values, [strides[axis] for axis in range(len(shape))])
