"""Making the calls that the engine asks for, on one sample."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import chain, repeat, starmap
from typing import TYPE_CHECKING, NamedTuple

from .._arrays import layout
from .._arrays.host import Host, Staged, Strided
from .._engine import ANY_ALIAS
from .._frameworks.base import Flat, Refusal, Tensor
from .._functions.example import Behaviour, alias_of, describe_error
from .._functions.levels import Level, batch, batch_axes
from .._functions.sample import Sample
from .._functions.structure import StructureError, require_same, structure_of

if TYPE_CHECKING:
    from .._engine import Call

Record = dict[str, object]
# An array, its dtype, the input that it is a view of, and the one that it should be a view of.
_Output = tuple[object, str, int, int]


def for_c(text: str) -> str:
    """C's strings and JSON's hold neither a NUL nor a lone surrogate, so those are escaped."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


class _Attempt(NamedTuple):
    given: Sequence[Strided]
    inputs: Sequence[Tensor]  # that were made of those
    result: list[_Output] | Exception


def _refused(refusal: Refusal, message: str = "") -> Record:
    is_always = refusal is Refusal.ALWAYS
    kind = Refusal.UNBATCHABLE if is_always else refusal
    return {"outputs": [], "error": kind.value, "always_refused": is_always, "message": message}


def parts_of(call: Call) -> tuple[list[Strided], list[Level]]:
    return list(starmap(Strided, call["inputs"])), list(map(Level._make, call["levels"]))


class Caller:
    # The dimensions of the plan whose cases are traced, in its first round and in its second.
    traced_dimensions: tuple[Collection[str], Collection[str]] = (), ()

    def __init__(
        self, sample: Sample, behaviour: Behaviour, note: Callable[[str, str], None]
    ) -> None:
        """`note` is given a topic and a text for the result."""
        self.sample = sample
        self.behaviour = behaviour
        self.framework = sample.function.framework
        self._note = note
        self._first_fallbacks: set[str] = set()

    @property
    def keeps_strides(self) -> bool:
        return self.sample.keeps_strides or self.behaviour.needs_strides

    def given(self, array: Strided, index: int, levels: Sequence[Level]) -> Strided:
        """An input as the function gets it: with the example's strides, if those are kept.

        An array is copied once on its way: here for a mutable tensor, or else by the framework.
        """
        example = self.sample.function.examples[index]
        if self.keeps_strides and layout.is_strided(example):
            axes = batch_axes(len(array.shape), levels, index)
            if len(array.shape) - len(axes) == example.data.ndim:
                return layout.like_example(array.host, example, axes)
        return Staged(array) if self.framework.mutable else array

    def _flat(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> Flat:
        """Under vmap, and on shapes like the example's, the result must have its structure."""
        function = self.sample.function
        if not levels or levels[0].is_loop or not self._has_example_ranks(arrays, levels):
            return function

        def keeping_structure(*tensors: Tensor) -> tuple[Tensor, ...]:
            result = function.result_tree(*tensors)
            require_same(self.behaviour.structure, structure_of(function, result))
            return function.tensors_in(result)

        return keeping_structure

    def _batched(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> Flat:
        return batch(
            self.framework, self._flat(arrays, levels), levels, self.sample.function.batching
        )

    def _results(
        self, call: Call, arrays: Sequence[Strided], levels: Sequence[Level], inputs: list[Tensor]
    ) -> tuple[Sequence[Tensor], list[Host]]:
        outputs = self._batched(arrays, levels)(*inputs)
        self.framework.wait(outputs)
        return outputs, list(map(self.framework.to_host, outputs))

    def _attempt(
        self, call: Call, arrays: Sequence[Strided], levels: Sequence[Level], *, fallback: bool
    ) -> _Attempt:
        """Calls the function. The engine's arrays stay as they are, so it can be called again."""
        framework, function = self.framework, self.sample.function
        function.rewind()
        given = [self.given(array, index, levels) for index, array in enumerate(arrays)]
        inputs = function.wrapped(map(framework.from_strided, given))
        was_enabled = framework.switch_fallback(enabled=fallback)
        try:
            outputs, hosts = self._results(call, arrays, levels, inputs)
            return _Attempt(given, inputs, self._describe_outputs(outputs, hosts, inputs))
        except Exception as error:  # noqa: BLE001 - any exception is the function's answer
            return _Attempt(given, inputs, error.with_traceback(None))
        finally:
            framework.switch_fallback(enabled=was_enabled)

    def _write_back(
        self, attempt: _Attempt, arrays: Sequence[Strided], levels: Sequence[Level]
    ) -> None:
        """Shows the engine what the function wrote to its inputs."""
        for index, (array, given, tensor) in enumerate(zip(arrays, attempt.given, attempt.inputs)):
            if isinstance(given, Staged) and given.origin is array:
                given.write_back()
            elif self.framework.mutable or self.framework.is_reference(tensor):
                after = self.framework.to_host(tensor)
                # Where the example's elements overlap, the function never got the engine's values.
                if not (
                    after.equals(array.host) or after.equals(self.given(array, index, levels).host)
                ):
                    array.host.data[...] = after.data

    def _describe_outputs(
        self, outputs: Sequence[Tensor], hosts: Sequence[Host], inputs: Sequence[Tensor]
    ) -> list[_Output]:
        """The engine copies each from where it lies."""
        function, promises = self.sample.function, chain(self.behaviour.aliases, repeat(ANY_ALIAS))
        return [
            (host.data, host.dtype, alias_of(function, output, inputs), promised)
            for host, output, promised in zip(hosts, outputs, promises)
        ]

    def _has_example_ranks(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> bool:
        return all(
            len(array.shape) - sum(level.in_dims[index] is not None for level in levels)
            == example.data.ndim
            for index, (array, example) in enumerate(zip(arrays, self.sample.function.examples))
        )

    def _refusal(
        self, error: Exception, arrays: Sequence[Strided], levels: Sequence[Level]
    ) -> Refusal:
        framework = self.framework
        # The example's shapes are known to be valid. With them, an axis too many is the batch's,
        # and without vmap only the values can be at fault.
        is_as_example = self._has_example_ranks(arrays, levels)
        if isinstance(error, StructureError):
            return Refusal.ARGUMENT
        if levels:
            is_shared_write = is_as_example and framework.surplus_axis.search(str(error))
            return Refusal.UNBATCHABLE if is_shared_write else framework.classify(error)
        if framework.about_the_result.search(str(error)):
            return Refusal.ALWAYS
        return Refusal.DATA if is_as_example else Refusal.ARGUMENT

    def _cannot_write_at(self, level: Level) -> bool:
        """Whether a write to an input goes wrong at this level, whatever the rule.

        Each chunk calls the function anew, and so writes again to an unbatched input. JAX refuses
        any write to an unbatched reference, even at a level that batches nothing.
        """
        is_unbatched = [dim is None for dim in level.in_dims]
        is_repeated = level.chunk_size and any(is_unbatched[i] for i in self.behaviour.written)
        return is_repeated or (all(is_unbatched) and not self.framework.mutable)

    def _note_fallback(self, first: str) -> None:
        """With the fallback off a call stops at the first op, so the others are looked for once."""
        if first not in self._first_fallbacks:
            self._first_fallbacks.add(first)
            self._note("fallback", first)
            with suppress(Exception):
                for op in self.sample.function.without_rules(self.sample.batchable):
                    self._note("fallback", op)

    def prepared(self, calls: Sequence[Call]) -> Sequence[Call]:
        """The first few of these, which it has made ready to be run one after another."""
        return calls[:1]

    def run(self, call: Call) -> Record:
        """With the fallback off at first, since only its absence can be seen reliably."""
        framework, (arrays, levels) = self.framework, parts_of(call)
        if self.behaviour.written and any(map(self._cannot_write_at, levels)):
            return _refused(Refusal.ALWAYS)
        attempt = self._attempt(call, arrays, levels, fallback=not levels)
        missing = None
        may_fall_back = levels and framework.has_fallback and not call["no_fallback"]
        if may_fall_back and isinstance(attempt.result, Exception):
            missing = framework.op_without_rule(attempt.result)
        if missing:
            attempt = self._attempt(call, arrays, levels, fallback=True)
        self._write_back(attempt, arrays, levels)
        overran = any(isinstance(given, Staged) and given.has_overrun() for given in attempt.given)
        # The engine drops a guess whose probe does damage. This leaves it for the cases to report.
        overran &= not (call["is_probe"] and self.sample.variant)
        if not isinstance(result := attempt.result, Exception):
            if missing:
                self._note_fallback(missing)
            return {
                "outputs": result,
                "overran": overran,
                "fell_back": bool(missing),
                "made_bytes": self.behaviour.made_bytes,
            }
        refusal = self._refusal(result, arrays, levels)
        if excuse := framework.excuse(result):
            self._note("note", excuse)
        if missing and any(level.size == 0 for level in levels):
            refusal = Refusal.ALWAYS
            self._note("note", "batch size 0 was not tried: the fallback refuses it")
        return {**_refused(refusal, for_c(describe_error(result))), "overran": overran}
