"""Making the engine's calls in a framework that compiles each op anew for each shape.

Most cases are traced, so that many can be compiled together. A rule may act otherwise when it is
given values, so a share of the cases stays eager.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from .._arrays.host import Host, Strided
from .._engine import AXES
from .._frameworks.base import Tensor
from .._functions.example import Behaviour
from .._functions.levels import Level
from .._functions.sample import Sample
from .calling import Caller, parts_of

if TYPE_CHECKING:
    from .._engine import Call

# These vary which arguments are batched, and their values. The function itself can tell no more.
_SEEN_BY_THE_FUNCTION = {
    "positions",
    "ranks",
    "poison",
    "bad_indices",
    "masking",
    "extremes",
    "singular",
}
# A function that is longer than this, in lines, gets fewer cases.
_SHORT = 150
_LINES_TO_COMPILE = 40_000


def _simplified(arrays: Sequence[Strided], levels: Sequence[Level]) -> list[Level]:
    """With no negative in-dims and no out-dims. No rule sees those, so cases can share a trace."""
    ranks, simple = [len(array.shape) for array in arrays], []
    for level in levels:
        dims = tuple(None if dim is None else dim % n for dim, n in zip(level.in_dims, ranks))
        ranks = [n - (dim is not None) for dim, n in zip(dims, ranks)]
        simple.append(level._replace(in_dims=dims, out_dims=()))
    return simple


def _at_out_dims(output: Host, index: int, levels: Sequence[Level]) -> Host:
    data = output.data
    for depth in reversed(range(len(levels))):
        dim = levels[depth].out_dims[index] or 0
        data = np.moveaxis(data, depth, dim if dim < 0 else dim + depth)
    return Host(output.dtype, data)


class TracingCaller(Caller):
    def __init__(
        self, sample: Sample, behaviour: Behaviour, note: Callable[[str, str], None]
    ) -> None:
        super().__init__(sample, behaviour, note)
        function = sample.function
        assert function.compiler
        self._compiler = compiler = function.compiler
        function.rewind()
        compiler.examine(function, function.fresh_inputs())
        self._eager_size = None
        if compiler.length > _SHORT:
            self.most_cases = max(_LINES_TO_COMPILE // compiler.length, 1)
        # An eager call of a long derivative may compile anew each time. The function's own cases
        # show its rules values.
        is_derived = function.origin is not function
        self._traces_all = compiler.can_trace and is_derived and compiler.length > _SHORT
        if self._traces_all:
            self.traced_dimensions = AXES, AXES
        elif compiler.can_trace and not compiler.has_foreign_rules:
            extents = {extent for example in function.examples for extent in example.data.shape}
            usual_size = next(size for size in count(2) if size not in extents)  # as the plan's
            self._eager_size = function.collective_lanes or usual_size
            self.traced_dimensions = {*AXES} - _SEEN_BY_THE_FUNCTION, AXES
        elif compiler.can_trace:
            self.traced_dimensions = (), AXES if sample.variant else {*AXES} - {"positions"}

    def _is_traced(self, call: Call, levels: Sequence[Level]) -> bool:
        """Where the loop fails only vmap's error is asked for, and some are raised only eagerly.

        The function cannot tell one batch size from another. So if no rule can, the draft of an
        eager case at another size than the usual is traced, though its loop is not.
        """
        if not all(level.out_dims for level in levels):
            return False
        if call.is_probe and self.variation is not None:  # its loops can use the same program
            return self._compiler.can_trace
        if call.is_probe and self._traces_all:
            return True
        is_other_size = self._eager_size and any(x.size != self._eager_size for x in levels)
        return call.is_traced or bool(call.is_draft and is_other_size)

    def _traced_as(
        self, call: Call, arrays: Sequence[Strided], levels: Sequence[Level]
    ) -> tuple[Hashable | None, Sequence[Level]]:
        """Traces the call once. Gives the key of its trace, or None, and the trace's levels."""
        is_traced = self._is_traced(call, levels)
        may_simplify = call.is_draft and not self.sample.function.batching.vmap
        if may_simplify and all(x.out_dims and None not in x.out_dims for x in levels):
            levels = _simplified(arrays, levels)
        if not is_traced:
            return None, levels
        key = self.variation, *levels, *((array.dtype, array.shape) for array in arrays)
        if not self._compiler.knows(key):
            function = self.sample.function
            inputs = list(map(self.framework.from_strided, arrays))
            function.rewind()
            is_plain = not levels and not call.is_probe
            self._compiler.trace(key, self._batched(call, levels), inputs, plain=is_plain)
            function.has_run_rules = bool(levels) and not function.collective_lanes
            function.rewind()
        return key, levels

    def prepare(self, call: Call) -> bool:
        key, _ = self._traced_as(call, *parts_of(call))
        return key is not None and not self._compiler.is_full

    def _results(self, call: Call, inputs: list[Tensor]) -> tuple[Sequence[Tensor], list[Host]]:
        if call.mode:
            return super()._results(call, inputs)
        arrays, levels = parts_of(call)
        key, traced = self._traced_as(call, arrays, levels)
        outputs = self._compiler.run(
            key, self._batched(call, traced), inputs, draft=call.is_draft or call.is_probe
        )
        self.framework.wait(outputs)
        hosts = list(map(self.framework.to_host, outputs))
        if traced is not levels:
            hosts = [_at_out_dims(host, index, levels) for index, host in enumerate(hosts)]
        return outputs, hosts
