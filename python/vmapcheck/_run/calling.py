"""Making the calls that the engine asks for, on one sample."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count, repeat, starmap
from typing import TYPE_CHECKING

from .._arrays import layout
from .._arrays.host import Host, Staged, Strided
from .._engine import ANY_ALIAS
from .._frameworks.base import Flat, Refusal, Tensor
from .._functions.example import Behaviour, describe_error
from .._functions.function import Function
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


def _refused(refusal: Refusal, message: str = "") -> Record:
    is_always = refusal is Refusal.ALWAYS
    kind = Refusal.UNBATCHABLE if is_always else refusal
    return {"outputs": [], "error": kind.value, "always_refused": is_always, "message": message}


def parts_of(call: Call) -> tuple[list[Strided], list[Level]]:
    return list(starmap(Strided, call["inputs"])), list(map(Level._make, call["levels"]))


def _keeping_structure(
    function: Function, behaviour: Behaviour, *tensors: Tensor
) -> tuple[Tensor, ...]:
    result = function.result_tree(*tensors)
    outputs = function.tensors_in(result)
    are_both_tensors = outputs and not (result.node or behaviour.result.node or behaviour.written)
    if not are_both_tensors:
        require_same(behaviour.structure, structure_of(function, result))
    return outputs


class Caller:
    # The dimensions of the plan whose cases are traced, in its first round and in its second.
    traced_dimensions: tuple[Collection[str], Collection[str]] = (), ()
    most_cases = 0  # besides the positions and the first round, or 0 for the engine's own budget

    def __init__(
        self, sample: Sample, behaviour: Behaviour, note: Callable[[str, str], None]
    ) -> None:
        """`note` is given a topic and a text for the result."""
        self.sample = sample
        self.behaviour = behaviour
        self.framework = sample.function.framework
        self._note = note
        self._first_fallbacks: set[str] = set()
        self.keeps_strides = sample.keeps_strides or behaviour.needs_strides
        examples = sample.function.examples
        self._ranks = [example.data.ndim for example in examples]
        self._restrides = self.keeps_strides and any(map(layout.is_strided, examples))
        self._vmaps: dict[Hashable, Flat] = {}

    def given(self, array: Strided, index: int, levels: Sequence[Level]) -> Strided:
        """An input as the function gets it: with the example's strides, if those are kept.

        An array is copied once on its way: here for a mutable tensor, or else by the framework.
        """
        example = self.sample.function.examples[index]
        if self._restrides and layout.is_strided(example):
            axes = batch_axes(len(array.shape), levels, index)
            if len(array.shape) - len(axes) == example.data.ndim:
                return layout.like_example(array.host, example, axes)
        return Staged(array) if self.framework.mutable else array

    def _has_example_ranks(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> bool:
        ranks = [len(array.shape) for array in arrays]
        for level in levels:
            ranks = [rank - (dim is not None) for rank, dim in zip(ranks, level.in_dims)]
        return ranks == self._ranks

    def _batched(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> Flat:
        """Under vmap, and on shapes like the example's, the result must have its structure."""
        function = self.sample.function
        if not levels:
            return function
        key = *levels, *[len(array.shape) for array in arrays]
        if (mapped := self._vmaps.get(key)) is None:
            is_held = not levels[0].is_loop and self._has_example_ranks(arrays, levels)
            flat = partial(_keeping_structure, function, self.behaviour) if is_held else function
            mapped = self._vmaps[key] = batch(self.framework, flat, levels, function.batching)
        return mapped

    def _results(
        self, call: Call, arrays: Sequence[Strided], levels: Sequence[Level], inputs: list[Tensor]
    ) -> tuple[Sequence[Tensor], list[Host]]:
        outputs = self._batched(arrays, levels)(*inputs)
        return outputs, list(map(self.framework.to_host, outputs))

    def _attempt(
        self, call: Call, arrays: Sequence[Strided], levels: Sequence[Level], *, fallback: bool
    ) -> tuple[Sequence[Strided], Sequence[Tensor], list[_Output] | Exception]:
        """Gives the arrays that the function got, the tensors made of those, and its answer.

        The engine's arrays stay as they are, so it can be called again.
        """
        framework, function = self.framework, self.sample.function
        function.rewind()
        if self._restrides:
            given: Sequence[Strided] = list(map(self.given, arrays, count(), repeat(levels)))
        else:
            given = list(map(Staged, arrays)) if framework.mutable else arrays
        inputs = function.wrapped(map(framework.from_strided, given))
        was_enabled = framework.switch_fallback(enabled=fallback)
        try:
            outputs, hosts = self._results(call, arrays, levels, inputs)
            promises = chain(self.behaviour.aliases, repeat(ANY_ALIAS))
            described: list[_Output] = [
                (host.data, host.dtype, framework.alias_of(output, inputs), promised)
                for host, output, promised in zip(hosts, outputs, promises)
            ]
        except Exception as error:  # noqa: BLE001 - any exception is the function's answer
            return given, inputs, error.with_traceback(None)
        finally:
            if was_enabled != fallback:
                framework.switch_fallback(enabled=was_enabled)
        return given, inputs, described

    def _write_back(
        self,
        arrays: Sequence[Strided],
        levels: Sequence[Level],
        given: Sequence[Strided],
        inputs: Sequence[Tensor],
    ) -> bool:
        """Shows the engine what the function wrote to its inputs. True if it wrote beside one."""
        overran = False
        for index, (array, copy, tensor) in enumerate(zip(arrays, given, inputs)):
            if type(copy) is Staged:
                overran |= copy.has_overrun()
                if copy.origin is array:
                    copy.write_back()
                    continue
            if self.framework.mutable or self.framework.is_reference(tensor):
                after = self.framework.to_host(tensor)
                # Where the example's elements overlap, the function never got the engine's values.
                if not (
                    after.equals(array.host) or after.equals(self.given(array, index, levels).host)
                ):
                    array.host.data[...] = after.data
        return overran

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

    def _refusal_to_draw(self, levels: Sequence[Level]) -> Refusal:
        """It is right to refuse, which counts only where nothing more could be batched."""
        if len(levels) == 1 and all(
            levels[0].in_dims[i] is not None for i in self.sample.batchable
        ):
            return Refusal.UNBATCHABLE
        self._note("note", "some cases were not tried: vmap cannot draw into an unbatched tensor")
        return Refusal.ALWAYS

    def _cannot_write_at(self, level: Level) -> bool:
        """Whether a write to an input goes wrong at this level, whatever the rule.

        Each chunk calls the function anew, and so writes again to an unbatched input. JAX refuses
        any write to an unbatched reference, even at a level that batches nothing, and such a
        level's lanes would each write their own random draw.
        """
        is_unbatched = [dim is None for dim in level.in_dims]
        is_repeated = level.chunk_size and any(is_unbatched[i] for i in self.behaviour.written)
        lanes_differ = self.sample.function.batching.randomness == "different"
        return is_repeated or (all(is_unbatched) and (lanes_differ or not self.framework.mutable))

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
        given, inputs, result = self._attempt(call, arrays, levels, fallback=not levels)
        missing = None
        if isinstance(result, Exception) and levels and framework.has_fallback:
            missing = None if call["no_fallback"] else framework.op_without_rule(result)
        if missing:
            given, inputs, result = self._attempt(call, arrays, levels, fallback=True)
        overran = self._write_back(arrays, levels, given, inputs)
        # The engine drops a guess whose probe does damage. This leaves it for the cases to report.
        overran = overran and not (call["is_probe"] and self.sample.variant)
        if not isinstance(result, Exception):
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
        if framework.shared_draw.search(str(result)):
            refusal = self._refusal_to_draw(levels)
        if missing and any(level.size == 0 for level in levels):
            refusal = Refusal.ALWAYS
            self._note("note", "batch size 0 was not tried: the fallback refuses it")
        return {**_refused(refusal, for_c(describe_error(result))), "overran": overran}
