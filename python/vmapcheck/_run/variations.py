"""The engine's variations of an example: other shapes, dtypes and attributes.

The plain call says which are valid, but it may also return from one that it is not meant for: a
kernel reads past a shorter operand, or a flag makes it random. vmap could not match that, so the
engine's probe of each variation is looked into, and refused if the plain call cannot be trusted.
"""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._arrays.domain import has_distinct_rows
from .._arrays.host import Host, is_inexact
from .._frameworks.base import Refusal
from .._functions.attributes import Attribute
from .._functions.example import UnverifiableError, glance, made_bytes
from .._functions.function import Function
from .._functions.levels import batch_axes
from .calling import Caller, for_c, parts_of, refused
from .drawing import Drawing

if TYPE_CHECKING:
    from .._engine import Call, Outcome

Values = tuple[Any, ...]  # of the attributes, as the engine has them

_WRONG_TEXT = "?"  # by which the engine asks for a text's choices
_SIGNED = re.compile("offset|shift|diagonal")
_LONG = 17  # an extent
_OTHER_DTYPES_ERROR = 0.1  # of the largest value
_DOUBLES = "f64", "c128"
# A relative step, a point along it, and how far from a straight line the result there may be.
_STEP, _SHARE, _OFF_THE_LINE = 1e-6, 0.381966, 3e-10


def _words_of(error: Exception) -> Iterator[str]:
    """An `assert` or a `KeyError` names no choices, but the code that raises it holds them."""
    yield str(error)
    for frame, _ in [*traceback.walk_tb(error.__traceback__)][-1:]:
        for constant in frame.f_code.co_consts:
            parts = constant if isinstance(constant, (tuple, frozenset)) else [constant]
            yield from sorted(part for part in parts if isinstance(part, str) and " " not in part)


def _cast(host: Host, dtype: str) -> Host:
    return Host.of(dtype, host.values if dtype[0] == "c" else host.values.real)


def _largest(*arrays: NDArray[Any]) -> float:
    return max(float(np.abs(x[np.isfinite(x)].astype(complex)).max(initial=0)) for x in arrays)


def _is_within(first: NDArray[Any], second: NDArray[Any], allowed: float) -> bool:
    return first.shape == second.shape and np.allclose(first, second, 0, allowed, equal_nan=True)


def _are_alike(first: Sequence[Host], second: Sequence[Host]) -> bool:
    return len(first) == len(second) and all(map(Host.is_near, first, second))


def _shortest(host: Host, axes: Any) -> int:
    """The least extent among those axes. Without any, an op takes the array as flat."""
    shape, axes = host.data.shape, np.ravel(() if axes is None else axes)
    return min((shape[x] for x in axes if -len(shape) <= x < len(shape)), default=host.data.size)


class Variations:
    def __init__(self, caller: Caller, drawing: Drawing, attributes: Sequence[Attribute]) -> None:
        self._caller, self._drawing, self._attributes = caller, drawing, attributes
        self._function = caller.sample.function
        self._callers: dict[Values | None, Caller] = {None: caller}
        self._reads_blindly = False  # it has taken one dtype for another

    def _changes(self, values: Values) -> list[tuple[Attribute, Any]]:
        return [(a, value) for a, value in zip(self._attributes, values) if value != a.given]

    def _varied(self, values: Values, inputs: Sequence[Host] | None = None) -> Function:
        changes = {a.argument.path: a.from_engine(value) for a, value in self._changes(values)}
        return self._function.varied(changes, inputs)

    def caller_for(self, values: Values | None) -> Caller:
        if (caller := self._callers.get(values)) is None:
            assert values is not None
            caller = self._callers[values] = self._caller.varied(self._varied(values), values)
        return caller

    def note_coverage(self, call: Call, note: Callable[[str, str], None]) -> None:
        """For a call under vmap. It has no out-dims if the loop has rejected it."""
        arrays, levels = parts_of(call)
        if not (levels[0].out_dims or self._caller.behaviour.written):
            return
        for attribute, _ in self._changes(call.variation or ()):
            note("varied", attribute.argument.name)
        for index, (array, example) in enumerate(zip(arrays, self._function.examples)):
            axes = batch_axes(len(array.shape), levels, index)
            shape = tuple(n for axis, n in enumerate(array.shape) if axis not in axes)
            if array.dtype != example.dtype:
                note("varied axis", "dtypes")
            if shape != example.data.shape:
                note("varied axis", "extents" if len(shape) == example.data.ndim else "ranks")

    def caller_to_explain(self, call: Call, *, may_run_lane: bool) -> Caller:
        """Its function has an example in the call's shapes and dtypes, for blame and scripts."""
        caller, (arrays, levels) = self.caller_for(call.variation), parts_of(call)
        if call.variation is None:
            return caller
        lane, resized = [], []
        for index, (array, example) in enumerate(zip(arrays, self._function.examples)):
            axes = batch_axes(len(array.shape), levels, index)
            shape = [n for axis, n in enumerate(array.shape) if axis not in axes]
            resized.append(_cast(Host(example.dtype, np.resize(example.data, shape)), array.dtype))
            lanes = np.moveaxis(array.host.data, axes, range(len(axes)))
            last = np.array(lanes[(-1,) * len(axes)]) if lanes.size else resized[-1].data
            lane.append(Host(array.dtype, last))
        for inputs in (lane, resized) if may_run_lane else (resized,):
            with suppress(UnverifiableError):
                function = self._varied(call.variation, inputs)
                behaviour, _ = glance(function, caller.behaviour)
                return Caller(replace(caller.sample, function=function), behaviour, lambda *_: None)
        return caller

    def _leaves_index_in_range(self, inputs: Sequence[Host]) -> bool:
        """Some kernels do not check an index, and it could be for any axis that is long enough."""
        examples = self._function.examples
        return not any(
            new <= highest < old
            for index, highest in self._drawing.highest_indices.items()
            for other, (x, y) in enumerate(zip(examples, inputs))
            if other != index
            for step in (1, -1)
            for old, new in zip(x.data.shape[::step], y.data.shape[::step])
        )

    def _keeps_indices_distinct(self, inputs: Sequence[Host]) -> bool:
        """There must be enough of them, and a permutation must still have all."""
        for index, highest in self._drawing.highest_indices.items():
            given, varied = self._function.examples[index].data, inputs[index].data
            if has_distinct_rows(given) and varied.ndim:
                count, is_permutation = varied.shape[-1], given.shape[-1] == highest + 1
                if count > highest + 1 or (is_permutation and count <= highest):
                    return False
        return True

    def _turns_index_to_short_axis(self, values: Values, inputs: Sequence[Host]) -> bool:
        """Only where no kernel checks an index. Elsewhere the plain call says if it is valid."""
        return self._function.framework.aborts_on_bad_indices and any(
            _shortest(x, value) <= highest < _shortest(example, attribute.given)
            for attribute, value in self._changes(values)
            if attribute.role == "axis"
            for index, highest in self._drawing.highest_indices.items()
            for other, (x, example) in enumerate(zip(inputs, self._function.examples))
            if other != index
        )

    def _keeps_operands_matched(self, inputs: Sequence[Host]) -> bool:
        """A kernel may trust that the extents which its operands share are equal."""
        axes = [
            (index, old, new)
            for index, (x, y) in enumerate(zip(self._function.examples, inputs))
            if x.data.ndim == y.data.ndim
            for old, new in zip(x.data.shape, y.data.shape)
        ]
        return not any(
            index != other and old == its_old and new != its_new
            for (index, old, new), (other, its_old, its_new) in combinations(axes, 2)
        )

    def _can_be_drawn(self, values: Values, inputs: Sequence[Host]) -> bool:
        return (
            self._leaves_index_in_range(inputs)
            and self._keeps_indices_distinct(inputs)
            and (not self._function.batching.may_decline or self._keeps_operands_matched(inputs))
            and not self._turns_index_to_short_axis(values, inputs)
            and all(map(self._drawing.can_draw, range(len(inputs)), inputs))
        )

    def _results(self, values: Values, inputs: Sequence[Host]) -> list[Host]:
        return glance(self._varied(values, inputs), self._caller.behaviour)[1]

    def _respells_only_axes(self, values: Values, inputs: Sequence[Host]) -> bool:
        """An int of unknown role is an axis if it means the same when counted from the end."""
        for attribute, value in self._changes(values):
            given: Any = attribute.given
            is_known = attribute.role != "other" or _SIGNED.search(attribute.argument.name)
            are_ints = all(type(x) in (int, tuple) and np.size(x) for x in (given, value))
            if not is_known and are_ints and np.min(given) >= 0 > np.min(value):
                unchanged = tuple(attribute.given for attribute in self._attributes)
                return len(self._changes(values)) == 1 and _are_alike(
                    self._results(unchanged, inputs), self._results(values, inputs)
                )
        return True

    def _heeds_dtypes(self, values: Values, inputs: Sequence[Host]) -> bool:
        """On numbers that both hold, it must give roughly what it gives in the example's dtypes."""
        usual = [_cast(x, example.dtype) for x, example in zip(inputs, self._function.examples)]
        if all(x.dtype == y.dtype for x, y in zip(inputs, usual)):
            return True
        varied = [_cast(y, x.dtype) for x, y in zip(inputs, usual)]
        for first, second in zip(self._results(values, usual), self._results(values, varied)):
            size = _largest(first.values, *(x.values for x in usual))
            allowed = _OTHER_DTYPES_ERROR * size + (not is_inexact(second.dtype))
            if not _is_within(first.values, second.values, allowed):
                self._reads_blindly |= all(
                    x.dtype in ("f64", y.dtype) for x, y in zip(inputs, usual)
                )
                return False
        return True

    def _keeps_precision(self, values: Values, inputs: Sequence[Host], at: Sequence[Host]) -> bool:
        """Many functions compute in f32 whatever they are given, and vmap would then be held to
        digits that the loop lacks. In f64 the results lie on a line over so short a step."""
        pairs = zip(inputs, self._function.examples)
        is_widened = [x.dtype in _DOUBLES and example.dtype not in _DOUBLES for x, example in pairs]

        def moved(step: float) -> list[Host]:
            steps = (step * np.cos(np.arange(x.data.size)).reshape(x.data.shape) for x in inputs)
            wide = (Host.of(x.dtype, x.values * (1 + s)) for x, s in zip(inputs, steps))
            return self._results(
                values, [y if w else x for x, y, w in zip(inputs, wide, is_widened)]
            )

        def is_on_line(start: Host, middle: Host, end: Host) -> bool:
            allowed = _OFF_THE_LINE * _largest(start.data)
            return end.data.shape == start.data.shape and _is_within(
                middle.data, start.data + _SHARE * (end.data - start.data), allowed
            )

        results = zip(at, moved(_SHARE * _STEP), moved(_STEP)) if any(is_widened) else ()
        return all(is_on_line(*three) for three in results if three[0].dtype in _DOUBLES)

    def _is_repeatable(self, values: Values, inputs: Sequence[Host], outputs: list[Host]) -> bool:
        """These inputs lie among other bytes than the engine's, so a read beside one shows too."""
        framework, is_random = self._function.framework, self._function.batching.randomness
        state = framework.random_state()
        behaviour, again = glance(self._varied(values, inputs), self._caller.behaviour)
        if behaviour.written != self._caller.behaviour.written:
            return False
        return bool(is_random) or (
            framework.random_state() == state
            and _are_alike(outputs, again)
            and self._heeds_dtypes(values, inputs)
            and self._keeps_precision(values, inputs, again)
        )

    def _is_unrolled(self, function: Function) -> bool:
        """Whether the program to compile grows with the extents, as from a loop in Python."""
        old, make = self._function.compiler, function.framework.compiler
        if not (old and make):
            return False
        new = make()
        new.examine(function, function.fresh_inputs())
        return new.length > 2 * old.length + _LONG

    def _may_have_dtypes(self, inputs: Sequence[Host]) -> bool:
        """Hardly any rule keeps a weak scalar weak, so only a strict check makes one up."""
        if all(x.dtype == example.dtype for x, example in zip(inputs, self._function.examples)):
            return True
        floats = [x.data for x in inputs if is_inexact(x.dtype) and x.dtype[0] != "c"]
        is_weak = self._function.framework.has_weak_scalars and any(
            x.ndim == 0 < y.ndim and x.itemsize > y.itemsize for x in floats for y in floats
        )
        return not self._reads_blindly and (self._caller.sample.is_strict or not is_weak)

    def _may_abort(self, function: Function) -> bool:
        pairs = zip(function.examples, self._function.examples)
        new_dtypes = [x.dtype for x, example in pairs if x.dtype != example.dtype]
        return function.framework.aborts_on_bad_values and function.framework.may_abort(
            function, function.fresh_inputs(), new_dtypes
        )

    def _answer_to_wrong_text(self, values: Values, inputs: Sequence[Host]) -> Outcome:
        function = self._varied(values, inputs)
        try:
            function.rewind()
            function(*function.fresh_inputs())
        except Exception as error:  # noqa: BLE001 - any exception is the function's answer
            return refused(Refusal.ARGUMENT, for_c(" ".join(_words_of(error))))
        return refused(Refusal.ALWAYS)

    def probe(self, call: Call, agrees: Callable[[Sequence[Host]], bool]) -> Outcome | str:
        """`agrees` says whether the user's comparison can judge such results."""
        values, inputs = call.variation, [array.host.copy() for array in parts_of(call)[0]]
        assert values is not None
        examples, changes = self._function.examples, self._changes(values)
        if not all(attribute.takes(value) for attribute, value in changes):
            return refused(Refusal.ALWAYS)
        if any(value == _WRONG_TEXT for _, value in changes):
            return self._answer_to_wrong_text(values, inputs)
        # At a lower rank it is called in any case, since vmap must reject what it rejects.
        is_lower = any(x.data.ndim < y.data.ndim for x, y in zip(inputs, examples))
        can_be_drawn = self._can_be_drawn(values, inputs) and self._may_have_dtypes(inputs)
        function = self._varied(values, inputs)
        is_long = any(
            max(x.data.shape, default=0) >= _LONG and x.data.size > y.data.size
            for x, y in zip(inputs, examples)
        )
        if (
            not (can_be_drawn or is_lower)
            or (is_long and self._is_unrolled(function))
            or self._may_abort(function)
        ):
            return refused(Refusal.ALWAYS)
        outcome = self.caller_for(values).run(call)
        if isinstance(outcome, str) or len(outcome) > 4:  # it has failed
            return outcome
        outputs = [Host(dtype, np.array(data)) for data, dtype, *_ in outcome[0]]
        # A compiled framework checks its types, and draws only from keys.
        with suppress(UnverifiableError), np.errstate(all="ignore"):
            if (
                can_be_drawn
                and (function.compiler or self._is_repeatable(values, inputs, outputs))
                and self._respells_only_axes(values, inputs)
                and agrees(outputs)
            ):
                return (*outcome[:3], made_bytes(function)) if is_long else outcome
        return refused(Refusal.ALWAYS)
