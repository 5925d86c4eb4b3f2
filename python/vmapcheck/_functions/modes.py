"""The ways of calling vmap: under autocast, compiled, and on arguments that share their memory."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import IntEnum
from functools import partial
from itertools import combinations

from .._arrays.host import Strided
from .._frameworks.base import Flat, Framework, Tensor
from .._objects.tree import Tree
from .applied import Applied
from .example import Behaviour
from .function import Function
from .levels import Level, Sharing, batch
from .sample import Sample


class Mode(IntEnum):
    """The engine's `vc_mode`."""

    EAGER = 0
    AUTOCAST = 1
    COMPILED = 2
    DYNAMIC = 3


def modes_of(sample: Sample, behaviour: Behaviour) -> list[Mode]:
    """A compiler draws other random numbers, and a derivative is too slow to compile."""
    function = sample.function
    if function.batching.randomness:
        return []
    is_compiled = sample.is_compiled and not sample.variant and type(function) is Function
    has_references = bool(behaviour.written) and not function.framework.mutable
    is_tried = {
        Mode.AUTOCAST: function.framework.can_autocast(),
        Mode.COMPILED: is_compiled,
        Mode.DYNAMIC: is_compiled and not (function.collective_lanes or has_references),
    }
    return list(filter(is_tried.__getitem__, is_tried))


def entered(framework: Framework, mode: int) -> AbstractContextManager[object]:
    if mode >= Mode.COMPILED:
        return framework.compiling()
    return framework.autocast() if mode == Mode.AUTOCAST else nullcontext()


def sharing_in(arrays: Sequence[Strided]) -> Sharing | None:
    """Of copies, two that could lie in one memory."""
    for pair in combinations(range(len(arrays)), 2):
        for view, source in pair, pair[::-1]:
            own, whole = arrays[view].host, arrays[source].host
            if own.dtype != whole.dtype or not whole.data.flags.c_contiguous:
                continue
            if whole.equals(own) and own.data.flags.c_contiguous:
                return view, source, None
            if own.data.ravel("K").tobytes() == whole.data.tobytes() and min(own.strides) > 0:
                return view, source, tuple(own.strides)
    return None


def sharing_of(function: Function, level: Level) -> Sharing | None:
    """That of the level, if the framework and the classes of the two tensors allow it."""
    if not level.sharing:
        return None
    framework, (*pair, strides) = function.framework, level.sharing
    view, source = (function.leaves[index].example for index in pair)
    if type(view) is not type(source) or framework.is_reference(view):
        return None
    if type(view) is not framework.plain_class and (strides or framework.extras(view)):
        return None
    return level.sharing if strides is None or hasattr(framework.arrays, "as_strided") else None


def _shared(
    framework: Framework, function: Flat, sharing: Sharing, *inputs: Tensor
) -> tuple[Tensor, ...]:
    view, source, strides = sharing
    tensor = inputs[source]
    if strides is not None:
        tensor = framework.arrays.as_strided(tensor, inputs[view].shape, strides)
    return function(*inputs[:view], tensor, *inputs[view + 1 :])


def traceable(function: Function, flat: Flat, result: Tree | None = None) -> Flat:
    """What a compiler is given for `flat`. Only with the example's `result` is the order kept."""
    inputs, op = function.fresh_inputs(), function.fn
    if isinstance(op, Applied):
        args, kwargs = op.arguments(inputs)
        call = partial(op.call.function, *args, **kwargs)
    else:
        call = function.bound_to(*inputs)
    outputs = function.tensors_in(result) if result else ()
    return function.framework.traceable(call, inputs, result and result.value, outputs) or flat


def vmap(
    function: Function, flat: Flat, levels: Sequence[Level], result: Tree | None = None
) -> Flat:
    """`flat`, which stands for the function, under the levels and called as the outermost says."""
    framework, outermost = function.framework, levels[0]
    if outermost.mode >= Mode.COMPILED:
        mapped = batch(framework, traceable(function, flat, result), levels, function.batching)
        return framework.compile(
            mapped, outermost.in_dims if outermost.mode == Mode.DYNAMIC else None
        )
    mapped = batch(framework, flat, levels, function.batching)
    sharing = sharing_of(function, outermost)
    return partial(_shared, framework, mapped, sharing) if sharing else mapped
