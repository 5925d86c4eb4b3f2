"""Making the calls that the engine asks for, on one sample."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Hashable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from dis import opmap
from itertools import chain, repeat, starmap
from typing import TYPE_CHECKING, Any

from .. import _frameworks
from .._arrays import layout
from .._arrays.host import Host, Staged, Strided
from .._blame.reach import is_overbatched
from .._engine import ANY_ALIAS
from .._frameworks.base import Flat, NotCompiledError, Refusal, Tensor
from .._frameworks.calls import PLATFORM, Place
from .._frameworks.tensors import Mirror
from .._functions import modes
from .._functions.example import Behaviour, describe_error
from .._functions.function import Function
from .._functions.levels import Level, batch_axes
from .._functions.modes import Mode
from .._functions.sample import Sample
from .._functions.structure import StructureError, require_same, structure_of

if TYPE_CHECKING:
    from .._engine import Array, Call, Outcome, Output

Record = dict[str, object]
_SHAPE = 2  # its place in an Array


def for_c(text: str) -> str:
    """C's strings and JSON's hold neither a NUL nor a lone surrogate, so those are escaped."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


def refused(refusal: Refusal, message: str = "", *, overran: bool = False) -> Outcome:
    is_always = refusal is Refusal.ALWAYS
    kind = Refusal.UNBATCHABLE if is_always else refusal
    return [], overran, False, 0, kind.value, message, is_always


def parts_of(call: Call) -> tuple[list[Strided], list[Level]]:
    return list(starmap(Strided, call.inputs)), list(map(Level._make, call.levels))


def _flat(function: Function, behaviour: Behaviour | None = None) -> Flat:
    """With a `behaviour`, the result must have its structure.

    It runs thousands of times, so it takes apart no tree for plain tensors, alone or in a tuple.
    """
    framework = function.framework
    bare = None if framework.is_on_gpu else function.bare  # there, a result's device counts too
    plain_class, example = framework.plain_class, behaviour and behaviour.result.value
    may_be_alone = not behaviour or type(example) is plain_class
    has_structure = behaviour and (
        behaviour.result.node or behaviour.written or framework.is_on_gpu
    )
    kinds = list(map(type, example)) if type(example) is tuple else None

    def flat(*tensors: Tensor) -> tuple[Tensor, ...]:
        if bare is None:
            tree = function.result_tree(*tensors)
        elif type(result := bare(*tensors)) is plain_class and may_be_alone:
            return (result,)
        elif (
            type(result) is tuple
            and {*map(type, result)} == {plain_class}
            and (not behaviour or [*map(type, result)] == kinds)
        ):
            return result
        else:
            tree = framework.tree(result, "result")
        outputs = function.tensors_in(tree)
        if behaviour and (not outputs or tree.node or has_structure):
            require_same(behaviour.structure, structure_of(function, tree))
        return outputs

    return flat


DECLINED = "the rule declines some cases, which were not judged: "


class _DeclinedError(Exception):
    """The text is a note."""


def _is_declining(error: Exception) -> bool:
    """A rule's own word that it is partial. A framework's means that an op has no rule."""
    if not isinstance(error, NotImplementedError):
        return False
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code  # native code raises in its caller's frame
    is_raised_there = code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]
    return is_raised_there and Place(code.co_filename).package not in PLATFORM


class Caller:
    # The dimensions of the plan whose cases are traced, in its first round and in its second.
    traced_dimensions: tuple[Collection[str], Collection[str]] = (), ()
    most_cases = 0  # besides the positions and the first round, or 0 for the engine's own budget
    variation: Hashable = None  # tells apart the callers of one example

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
        function = sample.function
        self._flat, self._keeping_structure = _flat(function), _flat(function, behaviour)
        self._wraps = any(
            type(x.example) is not self.framework.plain_class for x in function.leaves
        )
        self._promises = [(alias, 0) for alias in behaviour.aliases]
        if function.under:
            sums = (0 if leaf is None else 1 + leaf for leaf in function.summed_like)
            self._promises = [(ANY_ALIAS, like) for like in sums]
        self._vmaps: dict[Hashable, Flat] = {}

    def varied(self, function: Function, variation: Hashable) -> Caller:
        """For variations of the example, of whose aliasing and structure that shows nothing."""
        other, sample = copy(self), replace(self.sample, function=function)
        behaviour = replace(self.behaviour, aliases=(), structure=[])
        Caller.__init__(other, sample, behaviour, lambda *_: None)
        other.variation = variation
        return other

    def _restrided(self, array: Strided, index: int, levels: Sequence[Level]) -> Staged | None:
        """A copy with the example's strides, if those are kept."""
        example = self.sample.function.examples[index]
        if self._restrides and layout.is_strided(example):
            axes = batch_axes(len(array.shape), levels, index)
            if len(array.shape) - len(axes) == example.data.ndim:
                return layout.like_example(array.host, example, axes)
        return None

    def given(self, array: Strided, index: int, levels: Sequence[Level]) -> Strided:
        """An input that the engine lends, as the function gets it."""
        restrided = self._restrided(array, index, levels)
        return restrided or (Staged(array) if self.framework.mutable else array)

    def _has_example_ranks(self, arrays: Sequence[Array], levels: Sequence[Level]) -> bool:
        ranks = [len(array[_SHAPE]) for array in arrays]
        for level in levels:
            ranks = [rank - (dim is not None) for rank, dim in zip(ranks, level.in_dims)]
        return ranks == self._ranks

    def _batched(self, call: Call, given: Sequence[tuple[Any, ...]]) -> Flat:
        """Under vmap, and on shapes like the example's, the result must have its structure."""
        if not given:
            return self._flat
        key = *given, *[len(array[_SHAPE]) for array in call.inputs]
        if (mapped := self._vmaps.get(key)) is None:
            levels = list(starmap(Level, given))
            is_held = not levels[0].is_loop and self._has_example_ranks(call.inputs, levels)
            flat = self._keeping_structure if is_held else self._flat
            function = self.sample.function
            if function.under and not levels[0].is_loop:
                mapped = function.under(levels)
            else:
                mapped = modes.vmap(function, flat, levels, self.behaviour.result)
            self._vmaps[key] = mapped
        return mapped

    def _results(self, call: Call, inputs: list[Tensor]) -> tuple[Sequence[Tensor], list[Host]]:
        if call.mode:
            with modes.entered(self.framework, call.mode):
                outputs = self._batched(call, call.levels)(*inputs)
        else:
            outputs = self._batched(call, call.levels)(*inputs)
        return outputs, [self.framework.to_host(output) for output in outputs]

    def _mirrored(self, inputs: list[Tensor]) -> list[Mirror]:
        """Puts a copy on the device in the place of each input that belongs there."""
        mirrors = []
        for index, leaf in enumerate(self.sample.function.leaves):
            if mirror := self.framework.mirror(inputs[index], leaf.example):
                inputs[index] = mirror.tensor
                mirrors.append(mirror)
        return mirrors

    def _inputs(self, call: Call) -> tuple[list[Tensor], dict[int, Staged]]:
        """Also gives the arrays of those that are made on a copy with the example's strides."""
        inputs, restrided = self.framework.from_engine(call.inputs), {}
        if self._restrides:
            (arrays, levels), on_host = parts_of(call), _frameworks.load(self.framework.name)
            for index, array in enumerate(arrays):
                if own := self._restrided(array, index, levels):
                    inputs[index], restrided[index] = on_host.from_strided(own), own
        return inputs, restrided

    def _attempt(self, call: Call, inputs: list[Tensor]) -> list[Output] | Exception:
        """With the fallback off at first, since only its absence can be seen reliably."""
        framework, fallback = self.framework, not call.levels or call.lacking_rule is not None
        fallback |= call.mode >= Mode.COMPILED and not call.no_fallback
        was_enabled = framework.switch_fallback(enabled=fallback)
        try:
            outputs, hosts = self._results(call, inputs)
            aliases = framework.aliases_of(outputs, inputs)
        except Exception as error:  # noqa: BLE001 - any exception is the function's answer
            may_decline = call.levels and self.sample.function.batching.may_decline
            # A kernel may take a variation that it was never meant for.
            if may_decline and (call.variation is not None or _is_declining(error)):
                return _DeclinedError(DECLINED + describe_error(error))
            return error.with_traceback(None)
        finally:
            if was_enabled != fallback:
                framework.switch_fallback(enabled=was_enabled)
        promises = chain(self._promises, repeat((ANY_ALIAS, 0)))
        return [(y.data, y.dtype, alias, *said) for y, alias, said in zip(hosts, aliases, promises)]

    def _write_back(self, call: Call, inputs: Sequence[Tensor], restrided: Container[int]) -> None:
        """Shows the engine the writes to those inputs that are not in the memory that it gave."""
        framework, (arrays, levels) = self.framework, parts_of(call)
        for index, (array, tensor) in enumerate(zip(arrays, inputs)):
            if (framework.mutable and index in restrided) or framework.is_reference(tensor):
                after = framework.to_host(tensor)
                # Where the example's elements overlap, the function never got the engine's values.
                before = self._restrided(array, index, levels) or array
                if not (after.equals(array.host) or after.equals(before.host)):
                    array.host.data[...] = after.data

    def _refusal(
        self, error: Exception, arrays: Sequence[Array], levels: Sequence[Level]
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

    def prepare(self, call: Call) -> bool:
        """Makes it ready to be run, and gives whether more calls can be made ready with it."""
        return False

    def run(self, call: Call) -> Outcome | str:
        if self.behaviour.written and any(map(self._cannot_write_at, parts_of(call)[1])):
            return refused(Refusal.ALWAYS)
        function = self.sample.function
        function.rewind()
        inputs, restrided = self._inputs(call)
        mirrors = self._mirrored(inputs) if self.framework.device else ()
        inputs = function.wrapped(inputs) if self._wraps else inputs
        result, overran = self._attempt(call, inputs), False
        function.has_run_rules = bool(call.levels) and not function.collective_lanes
        if mirrors:
            self.framework.require_device()
            overran = sum(mirror.copy_back() for mirror in mirrors) > 0
        if restrided or self._wraps:
            self._write_back(call, inputs, restrided)
            overran |= any(own.has_overrun() for own in restrided.values())
        if isinstance(result, Exception):
            return self._failure(call, result, overran=overran)
        if call.lacking_rule:
            self._note_fallback(call.lacking_rule)
        return result, overran, bool(call.lacking_rule), self.behaviour.made_bytes

    def _failure(self, call: Call, error: Exception, *, overran: bool) -> Outcome | str:
        framework, levels = self.framework, list(starmap(Level, call.levels))
        may_fall_back = framework.has_fallback and not (call.no_fallback or call.lacking_rule)
        if levels and may_fall_back and (missing := framework.op_without_rule(error)):
            return missing
        refusal = self._refusal(error, call.inputs, levels)
        if excuse := framework.excuse(error):
            self._note("note", excuse)
        if isinstance(error, NotCompiledError | _DeclinedError):
            refusal = Refusal.ALWAYS
            self._note("note", str(error))
        if levels and None in levels[0].out_dims:
            inputs = [self.given(x, index, levels) for index, x in enumerate(parts_of(call)[0])]
            refusal = (
                refusal if is_overbatched(self.sample.function, inputs, levels) else Refusal.ALWAYS
            )
        if framework.shared_draw.search(str(error)):
            refusal = self._refusal_to_draw(levels)
        if call.lacking_rule and any(level.size == 0 for level in levels):
            refusal = Refusal.ALWAYS
            self._note("note", "batch size 0 was not tried: the fallback refuses it")
        return refused(refusal, for_c(describe_error(error)), overran=overran)
