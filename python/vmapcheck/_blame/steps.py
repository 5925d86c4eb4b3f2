"""Running a function under vmap, and taking out each op call that a batch reaches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._arrays.host import Host
from .._frameworks.base import Tensor
from .._frameworks.calls import OpCall, Peeled, recorder_of
from .._functions.applied import Applied
from .._functions.batching import Batching
from .._functions.function import Function
from .._functions.levels import Level
from .._functions.modes import sharing_in
from .._objects.tree import Tree
from .trial import Trial, kept

_MOST_BYTES = 1 << 29  # of the arguments that are kept of the framework's own ops


def function_of(applied: Applied, lane: Sequence[Tensor], whole: Function) -> Function:
    """It is as random as `whole` may be, and is batched by the framework's own vmap."""
    axis_name = whole.batching.axis_name if applied.call.is_collective else None
    batching = Batching(whole.batching.randomness, axis_name)
    function = Function(applied, lane, name=applied.call.op, batching=batching)
    function.parameters = [f"x{i}" for i in range(len(lane))]
    return function


@dataclass
class Step:
    """One op call, with its arguments as its rule got them."""

    applied: Applied
    peeled: Sequence[Peeled]
    whole: Trial  # in which it was made
    result: Any = None
    has_raised: bool = True

    @property
    def call(self) -> OpCall:
        return self.applied.call

    @property
    def is_deferred(self) -> bool:
        """Whether its rule runs only after the whole function has."""
        return any(tensor.anchor is not None for tensor in self.peeled)

    @property
    def depths(self) -> list[int]:
        """The levels that batch it."""
        innermost = [len(self.whole.levels) - 1] * self.call.is_collective
        return sorted({*innermost, *(depth for tensor in self.peeled for depth in tensor.dims)})

    def _levels(self, shapes: Sequence[list[int]]) -> list[Level]:
        levels, empty = [], [i for i, level in enumerate(self.whole.levels) if not level.size]
        for depth in self.depths:
            dims = tuple(tensor.dims.get(depth) for tensor in self.peeled)
            sizes = [shape.pop(dim) for shape, dim in zip(shapes, dims) if dim is not None]
            size = sizes[0] if sizes else self.whole.levels[depth].size
            levels.append(Level(0 if depth in empty else size, dims, (), 0))
        return levels

    @cached_property
    def trial(self) -> Trial:
        """The op alone."""
        framework = self.applied.framework
        inputs = [kept(framework.to_host(x.tensor)) for x in self.peeled]
        function = function_of(self.applied, [x.tensor for x in self.peeled], self.whole.function)
        first, *rest = self._levels([list(array.shape) for array in inputs])
        outermost = self.whole.levels[0]
        first = first._replace(
            mode=outermost.mode, sharing=outermost.sharing and sharing_in(inputs)
        )
        trial = Trial(function, inputs, [first, *rest])
        is_write = self.result is None and not self.has_raised and not self.call.backward
        return replace(trial, is_traced=self.whole.is_traced, shows_inputs=is_write)

    @cached_property
    def plain(self) -> Tree:
        """Its result on one lane."""
        lane = self.trial.lane([0] * len(self.depths))
        function = self.trial.function
        return function.result_tree(*function.placed(map(function.framework.from_host, lane)))

    def inside(self) -> Trial:
        """The same, of the ops that it is made of."""
        inside = self.call.inside
        assert inside is not None
        applied = replace(self.applied, call=replace(self.call, function=inside, kwargs={}))
        function = function_of(applied, self.trial.function.args, self.whole.function)
        # JAX traces and lowers them, where a rule or a lowering may fail that is right on values.
        is_traced = bool(function.compiler)
        return replace(self.trial, function=function, shows_inputs=False, is_traced=is_traced)

    @property
    def can_be_mended(self) -> bool:
        """Whether its loop's result can stand in for it."""
        is_pure = not (self.call.backward or self.trial.shows_inputs)
        is_of_levels = self.depths[-1] < len(self.whole.levels)
        return is_pure and is_of_levels and not isinstance(self.trial.loop, Exception)


@dataclass
class Recording:
    """`mended` has steps by number, each of which is left out and gives its loop's result."""

    trial: Trial
    most_steps: int  # after so many, only those with a rule that is not the framework's are kept
    on_step: Callable[[OpCall], None]
    mended: Mapping[int, Step]
    enters: Callable[[OpCall], bool] | None = None  # as in `Recorder`
    steps: list[Step] = field(default_factory=list)
    error: Exception | None = None
    _bytes: int = 0

    def _extras(self) -> list[tuple[Host, Sequence[int]]]:
        """Further inputs, with the levels that batch each: a marker, and the mended results."""
        sizes = self.trial.sizes
        marker = Host("f32", np.zeros((*sizes, len(sizes)), np.float32))
        results = [(x, step.depths) for step in self.mended.values() for x in _loop_of(step)]
        return [(marker, range(len(sizes))), *results]

    def _watch(self, marker: Tensor, call: OpCall, proceed: Callable[[], Any]) -> Any:
        framework = self.trial.function.framework
        applied = Applied(framework, call)
        is_full = len(self.steps) >= self.most_steps or self._bytes > _MOST_BYTES
        if is_full and not call.rules:
            return proceed()
        step = Step(applied, [self._recorder.peel(x, marker) for x in applied.tensors], self.trial)
        if not step.is_deferred and all(depth >= len(self.trial.levels) for depth in step.depths):
            return proceed()
        self._bytes += sum(getattr(x.tensor, "nbytes", 0) for x in step.peeled)
        self.steps.append(step)
        if plain := self._plain.get(len(self.steps) - 1):
            return plain.replace(self.trial.function.is_output, self._substitutes)
        self.on_step(call)
        step.result, step.has_raised = proceed(), False
        framework.require_device()  # or a later op would be blamed for its crash
        return step.result

    def _recorded(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        count = len(self.trial.inputs)
        marker, *substitutes = tensors[count:]
        self._substitutes = iter(substitutes)
        try:
            with self._recorder.recording(partial(self._watch, marker)):
                self.trial.function(*tensors[:count])
        except Exception as error:  # noqa: BLE001 - the steps before it still count
            self.error = error
        for step in self.steps[: -1 if self.error else None]:
            if step.has_raised:  # and the function has caught the error
                step.peeled = []
        anchors = (x.anchor for step in self.steps for x in step.peeled)
        return (*(anchor for anchor in anchors if anchor is not None), marker)

    def run(self) -> Recording:
        trial, extras = self.trial.filled(), self._extras()
        framework = trial.function.framework
        self._recorder = recorder_of(framework, self.enters)
        self._plain = {number: step.plain for number, step in self.mended.items()}
        levels = [
            Level(size, (*dims, *(0 if depth in at else None for _, at in extras)), (), chunk)
            for depth, (size, dims, _, chunk, *_) in enumerate(trial.levels)
        ]
        inputs = [*trial.tensors(), *(framework.from_host(host) for host, _ in extras)]
        try:
            trial.mapped(self._recorded, levels)(*inputs)
        except Exception as error:  # noqa: BLE001 - MLX batches only once it has traced
            self.error = error
        return self


def mended_within(recording: Recording, faulty: Sequence[Step]) -> Trial:
    """The recorded trial, in which the steps that are `faulty` give their loops' results.

    Those are inside a rule, where no input can reach them. They are known by their order and their
    shapes, so a rule that takes another path on an empty batch is not mended.
    """
    trial, framework = recording.trial, recording.trial.function.framework
    recorder, pending = recorder_of(framework, recording.enters), list(recording.steps)
    results = {id(step): (step.plain, _tensors_of_loop(step)) for step in faulty}

    def outline(call: OpCall, peeled: Sequence[Peeled]) -> object:
        return call.op, [tensor.dims for tensor in peeled]

    def watch(call: OpCall, proceed: Callable[[], Any]) -> Any:
        tensors = Applied(framework, call).tensors
        peeled = [recorder.peel(tensor, None) for tensor in tensors]
        if not pending or outline(call, peeled) != outline(pending[0].call, pending[0].peeled):
            return proceed()
        step = pending.pop(0)
        shapes = [framework.to_host(x.tensor).data.shape for x in peeled]
        if id(step) not in results or shapes != [x.shape for x in step.trial.batched()]:
            return proceed()
        plain, loop = results[id(step)]
        return plain.replace(trial.function.is_output, (recorder.batched(x, tensors) for x in loop))

    return replace(trial, around_vmap=partial(recorder.recording, watch))


def _tensors_of_loop(step: Step) -> list[Tensor]:
    lanes = tuple(slice(level.size) for level in step.trial.levels)
    return [step.applied.framework.from_host(Host(x.dtype, x.data[lanes])) for x in _loop_of(step)]


def _loop_of(step: Step) -> list[Host]:
    assert not isinstance(step.trial.loop, Exception)
    return step.trial.loop
