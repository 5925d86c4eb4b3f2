"""Holding one op, alone, against its loop."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import layout
from .._arrays.host import EPSILON, Host, Staged, Strided, is_inexact
from .._frameworks.base import Flat, NotCompiledError, Tensor
from .._functions import modes
from .._functions.applied import Applied
from .._functions.example import describe_error
from .._functions.function import Function
from .._functions.levels import Level, batch_axes, results_in_step
from .._functions.modes import Mode
from .._script import Case, Evidence

# The engine has decided that the case fails, and this only finds where. So it is generous: it
# allows so many roundings of a lane's largest element, and so many times what a nudge moves.
_ROUNDINGS = 64
_NUDGES = 16
_AUTOCAST_ROUNDING = 2**-4
LOWERED = "lowered"  # a verdict that is no fault


def kept(host: Host) -> Strided:
    """A copy with the same strides."""
    if layout.is_strided(host):
        return layout.staged_with(host, host.strides)
    memory = memoryview(bytearray(host.data.tobytes() or bytes(host.data.itemsize)))
    return Strided(memory, host.dtype, host.data.shape, tuple(host.strides))


@dataclass(frozen=True)
class Trial:
    """A function on a batch. At a level of size 0 the inputs hold one lane, for the loop to run."""

    function: Function
    inputs: Sequence[Strided]
    levels: Sequence[Level]
    is_traced: bool = False  # JAX's rules are to see no values
    shows_inputs: bool = False  # they follow the results, as the call has left them
    around_vmap: Callable[[], AbstractContextManager[object]] = nullcontext  # inside its levels

    @staticmethod
    def of(case: Case) -> Trial:
        """The example stands in for the lanes of an empty batch."""
        trial = Trial(case.function, case.inputs, case.levels, case.is_traced)

        def filled(index: int, array: Strided) -> Strided:
            axes, example = trial.axes(index).values(), case.function.examples[index].data
            if all(array.shape[axis] for axis in axes):
                return array
            lane = [1 if axis in axes else n for axis, n in enumerate(array.shape)]
            shape = [n or 1 if axis in axes else n for axis, n in enumerate(array.shape)]
            return kept(Host(array.dtype, np.broadcast_to(np.resize(example, lane), shape).copy()))

        return replace(trial, inputs=[filled(*pair) for pair in enumerate(case.inputs)])

    @property
    def applied(self) -> Applied:
        """If the function is one op."""
        assert isinstance(self.function.fn, Applied)
        return self.function.fn

    @property
    def sizes(self) -> list[int]:
        return [level.size or 1 for level in self.levels]

    @property
    def is_empty(self) -> bool:
        return any(level.size == 0 for level in self.levels)

    @property
    def is_compiled(self) -> bool:
        return self.levels[0].mode >= Mode.COMPILED

    @cached_property
    def autocast_error(self) -> float | None:
        """How far autocast moves the loop's results, or None if it has no part in them."""
        if self.levels[0].mode != Mode.AUTOCAST or isinstance(self.loop, Exception):
            return None
        with self.function.framework.autocast(enabled=False):
            plain = self.run_loop()
        if isinstance(plain, Exception):
            return 0
        if all(map(Host.equals, plain, self.loop)):
            return None
        gaps = (_numbers(a, 1) - _numbers(b, 1) for a, b in zip(plain, self.loop) if a.data.size)
        return max((_largest(gap).item() for gap in gaps), default=0)

    def filled(self) -> Trial:
        """With the lane that stands in for none."""
        return replace(self, levels=[x._replace(size=n) for x, n in zip(self.levels, self.sizes)])

    def of_first_inputs(self, function: Function) -> Trial:
        """Of the function that this one is a derivative of."""
        count = len(function.leaves)
        levels = [level._replace(in_dims=level.in_dims[:count]) for level in self.levels]
        return replace(self, function=function, inputs=self.inputs[:count], levels=levels)

    def axes(self, index: int) -> dict[int, int]:
        """The batch axes of an input, by level."""
        levels = (i for i, level in enumerate(self.levels) if level.in_dims[index] is not None)
        return dict(zip(levels, batch_axes(len(self.inputs[index].shape), self.levels, index)))

    def batched(self) -> list[Strided]:
        """The inputs as vmap gets them."""

        def cut(index: int, array: Strided) -> Strided:
            empty = [axis for i, axis in self.axes(index).items() if not self.levels[i].size]
            shape = tuple(0 if axis in empty else n for axis, n in enumerate(array.shape))
            return Strided(array.memory, array.dtype, shape, array.strides, array.offset)

        return [cut(*pair) if self.is_empty else pair[1] for pair in enumerate(self.inputs)]

    def tensors(self) -> list[Tensor]:
        framework = self.function.framework
        copies = (Staged(array) if framework.mutable else array for array in self.batched())
        return self.function.wrapped(map(framework.from_strided, copies))

    def lane(self, lane: Sequence[int]) -> list[Host]:
        def of(index: int, host: Host) -> Host:
            picks = {axis: lane[level] for level, axis in self.axes(index).items()}
            subscript = (picks.get(axis, slice(None)) for axis in range(host.data.ndim))
            return Host(host.dtype, host.data[(*subscript, ...)])

        return [of(index, array.host) for index, array in enumerate(self.inputs)]

    def _flat(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return (*self.function(*tensors), *(tensors if self.shows_inputs else ()))

    def _answer(self, function: Flat, tensors: Sequence[Tensor]) -> list[Host] | Exception:
        try:
            return [self.function.framework.to_host(x).copy() for x in function(*tensors)]
        except Exception as error:  # noqa: BLE001 - any exception is the op's answer
            return error

    def mapped(self, flat: Flat, levels: Sequence[Level]) -> Flat:
        if not isinstance(self.function.fn, Applied):
            self.function.rewind()
        return modes.vmap(self.function, flat, levels)

    def vmap(self) -> list[Host] | Exception:
        def flat(*tensors: Tensor) -> tuple[Tensor, ...]:
            with self.around_vmap():
                return self._flat(*tensors)

        mapped = self.mapped(flat, self.levels)
        mapped = sys.modules["jax"].jit(mapped) if self.is_traced else mapped
        return self._answer(mapped, self.tensors())

    def run_loop(self, change: Callable[[Host], Host] = lambda x: x) -> list[Host] | Exception:
        """The lanes' results, stacked."""
        if self.function.batching.axis_name is not None:
            try:
                inputs = [change(array.host) for array in self.inputs]
                return results_in_step(self.function, inputs, self.filled().levels)
            except Exception as error:  # noqa: BLE001 - any exception is the op's answer
                return error
        from_host, lanes = self.function.framework.from_host, []
        for lane in np.ndindex(*self.sizes):
            tensors = (from_host(change(x)) for x in self.lane(lane))
            answer = self._answer(self._flat, self.function.placed(tensors))
            if isinstance(answer, Exception):
                return answer
            lanes.append(answer)
        if len({tuple(x.data.shape for x in lane) for lane in lanes}) > 1:
            return _RaggedError()
        stacks = ((same[0], np.stack([x.data for x in same])) for same in zip(*lanes))
        return [Host(x.dtype, data.reshape(*self.sizes, *x.data.shape)) for x, data in stacks]

    @cached_property
    def loop(self) -> list[Host] | Exception:
        return self.run_loop()


class _RaggedError(Exception):
    """The lanes' results differ in shape, so that vmap can only refuse."""


class Difference(NamedTuple):
    evidence: Evidence
    words: str


def _difference(verdict: str, words: str, **fields: object) -> Difference:
    return Difference(Evidence(verdict)._replace(**fields), words)  # type: ignore[arg-type]


def _nudged(host: Host) -> Host:
    if not is_inexact(host.dtype):
        return host
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), host.data.shape)
    return Host.of(host.dtype, host.values + host.values * signs * EPSILON[host.dtype])


def _numbers(host: Host, lanes: int) -> NDArray[np.float64]:
    """A row for each lane."""
    values = host.values.reshape(lanes, -1)
    parts = [values.real, values.imag] if np.iscomplexobj(values) else [values]
    return np.hstack(parts).astype(np.float64)


def _largest(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.where(np.isfinite(rows), abs(rows), 0).max(1, keepdims=True)


def _wrong_values(trial: Trial, output: int, loop: Host, vmap: Host) -> Difference | None:
    if trial.is_empty or not loop.data.size or loop.equals(vmap):
        return None
    lanes, is_exact = math.prod(trial.sizes), not is_inexact(loop.dtype)
    expected, actual = _numbers(loop, lanes), _numbers(vmap, lanes)
    allowed = _largest(expected) * (0 if is_exact else _ROUNDINGS * EPSILON[loop.dtype])
    if trial.autocast_error is not None:
        allowed += _largest(expected).max() * _AUTOCAST_ROUNDING + _NUDGES * trial.autocast_error

    def wrong() -> NDArray[np.intp]:
        return np.argwhere(~np.isclose(actual, expected, 0, allowed, equal_nan=True))

    if len(wrong()) and not isinstance(nudged := trial.run_loop(_nudged), Exception):
        allowed = allowed + _NUDGES * _largest(_numbers(nudged[output], lanes) - expected)
    for lane, place in wrong()[:1].tolist():
        values = {"expected": float(expected[lane, place]), "actual": float(actual[lane, place])}
        words = "in lane {} the loop gives {:.6g}, and vmap {:.6g}".format(lane, *values.values())
        limit = -1 if is_exact else float(allowed[lane, 0])
        return _difference("values", words, output=output, lane=lane, allowed=limit, **values)
    return None


def _wrong_output(trial: Trial, output: int, loop: Host, vmap: Host) -> Difference | None:
    sizes = [level.size for level in trial.levels]
    shapes = [*sizes, *loop.data.shape[len(sizes) :]], [*vmap.data.shape]
    for verdict, (expected, actual) in ("shape", shapes), ("dtype", (loop.dtype, vmap.dtype)):
        if expected != actual:
            words = f"the loop gives the {verdict} {expected}, and vmap {actual}"
            return _difference(verdict, words, output=output)
    return _wrong_values(trial, output, loop, vmap)


def _is_lowered_by_its_rule(trial: Trial, vmap: Sequence[Host]) -> bool:
    """Whether an op knows nothing of autocast, which reaches only the ops that its rule calls.

    A rule may be written with a product where the op has none. It then has the precision that the
    user has asked for, and the op merely has more.
    """
    if trial.levels[0].mode != Mode.AUTOCAST or trial.autocast_error is not None:
        return False
    framework, op = trial.function.framework, trial.function.fn
    if not (isinstance(op, Applied) and op.call.rules):
        return False
    with framework.autocast(enabled=False):
        plain = trial.vmap()
    is_reached = isinstance(plain, Exception) or not all(map(Host.equals, plain, vmap))
    return is_reached and not framework.minds_autocast(op.call.op, trial.run_loop)


def difference_in(trial: Trial) -> Difference | None:
    framework, loop = trial.function.framework, trial.loop
    state, vmap = framework.random_state(), trial.vmap()
    is_random = framework.random_state() != state
    if isinstance(vmap, Exception):
        lacks_rule = framework.has_fallback and framework.op_without_rule(vmap)
        is_declined = isinstance(vmap, NotCompiledError)
        is_excused = is_declined or framework.excuse(vmap) or (trial.is_empty and lacks_rule)
        if is_excused or (isinstance(loop, Exception) and not isinstance(loop, _RaggedError)):
            return None
        message = describe_error(vmap)
        return _difference("raises", message, message=message.encode(errors="replace"))
    if isinstance(loop, Exception):
        words = f"only the loop raises {describe_error(loop)}"
        return _difference("accepts", words, loop_fails=True)
    if len(loop) != len(vmap):
        return _difference("shape", f"the loop gives {len(loop)} results, and vmap {len(vmap)}")
    with np.errstate(all="ignore"):
        found = (_wrong_output(trial, i, *pair) for i, pair in enumerate(zip(loop, vmap)))
        ignored = "values" if is_random else None
        first = next((x for x in found if x and x.evidence.verdict != ignored), None)
        if first and first.evidence.verdict != "shape" and _is_lowered_by_its_rule(trial, vmap):
            return _difference(LOWERED, first.words)
        return first
