"""A Python function, presented to the engine. The engine calls the public methods here."""

from __future__ import annotations

import gc
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .. import _script
from .._arrays import layout
from .._arrays.domain import Domain, evident, for_engine, is_constant, is_of_matrices
from .._arrays.host import Host, Staged, Strided, is_inexact
from .._engine import ANY_ALIAS, AXES
from .._frameworks.base import Flat, Framework, Refusal, Tensor
from .._functions.example import Behaviour, UnverifiableError, alias_of, describe_error, study
from .._functions.function import Function
from .._functions.levels import Level, batch, batch_axes
from .._functions.movement import only_moves_data
from .._functions.sample import Sample
from .._functions.structure import StructureError, require_same, structure_of

if TYPE_CHECKING:
    from .._engine import Array, Call, Evidence

Record = dict[str, object]


def dimension_bits(names: Iterable[str]) -> int:
    return sum(1 << AXES.index(name) for name in names)


def _for_c(text: str) -> str:
    """C's strings and JSON's hold neither a NUL nor a lone surrogate, so those are escaped."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


class _Attempt(NamedTuple):
    given: Sequence[Strided]
    inputs: Sequence[Tensor]  # that were made of those
    result: list[Record] | Exception


def _studied(function: Function) -> Behaviour | UnverifiableError:
    try:
        function.rewind()
        return study(function)
    except UnverifiableError as problem:
        return problem


def _refused(refusal: Refusal, message: str = "") -> Record:
    is_always = refusal is Refusal.ALWAYS
    kind = Refusal.UNBATCHABLE if is_always else refusal
    return {"outputs": [], "error": kind.value, "always_refused": is_always, "message": message}


def _parts_of(call: Call) -> tuple[list[Strided], list[Level]]:
    return [Strided(**array) for array in call["inputs"]], [Level(**x) for x in call["levels"]]


class Subject:
    """The samples of one function. They are made only where they run, which may be in a worker."""

    def __init__(
        self,
        name: str,
        framework: Framework,
        samples: Callable[[], Sequence[Sample]],
        most_samples: int = 1,
        dtype: str = "f32",
        *,
        costly: bool = False,
    ) -> None:
        self.name = name
        self.framework = framework
        self._introduction = {
            "name": name,
            "sample_count": most_samples,
            "dtype": dtype,
            "dimensions_left_out": dimension_bits(framework.left_out),
            "no_negative_strides": not framework.negative_strides,
            "takes_f64": framework.takes_f64,
            "costly": costly or framework.costly_shapes,
            "heap_drift": framework.heap_drift,
        }
        self._samples = cache(samples)
        self._study = cache(_studied)
        # For each sample, its notes in the order that they were made.
        self._notes: dict[int, dict[tuple[str, str, str], None]] = defaultdict(dict)
        # These three are of the sample that was last described.
        self._index = 0
        self._sample: Sample
        self._behaviour: Behaviour
        self._has_cost_a_worker = False
        self._alive: object = None  # what the engine is reading

    def introduce(self) -> Record:
        return self._introduction

    def _note(self, topic: str, key: str, text: str = "") -> None:
        self._notes[self._index][topic, key, text] = None

    def notes(self) -> str:
        """Each is JSON in a string, whose escapes can carry any of Python's texts."""
        return json.dumps([json.dumps(note) for note in self._notes[self._index]])

    def _describe_input(self, index: int) -> Record:
        sample, examples = self._sample, self._sample.function.examples
        leaf, example = sample.function.leaves[index], examples[index]
        others = (n for other in examples if other is not example for n in other.data.shape)
        domain = sample.domains.get(index) or evident(example, others)
        is_fragile = self.framework.aborts_on_bad_values and (
            not is_inexact(example.dtype) or is_of_matrices(domain)
        )
        # JAX refuses an index out of a reference's range only when it is not traced.
        has_reference = any(self.framework.is_reference(x.example) for x in sample.function.leaves)
        is_fragile |= has_reference and not is_inexact(example.dtype)
        if index not in sample.pinned | sample.domains.keys() and is_constant(domain):
            note = f"`{leaf.name}` is the same in all lanes, as its example shows no range"
            self._note("note", f"{note}; `domains` can give it one")
        if index not in sample.pinned and (caveat := self.framework.caveat(leaf.example)):
            self._note("note", caveat)
        if is_constant(domain):
            self._note("constant", leaf.name)
        return {
            "name": leaf.name,
            "argument": leaf.argument,
            "dtype": example.dtype,
            "shape": example.data.shape,
            **for_engine(domain),
            "never_batched": index in sample.pinned,
            "never_poisoned": is_fragile or not isinstance(domain, Domain),
            "written": index in self._behaviour.written,
        }

    def describe(self, index: int) -> Record | None:
        """None if the sample is not tried."""
        self._index = index
        try:
            if index >= len(self._samples()):
                return None
            self._sample = sample = self._samples()[index]
            if sample.variant and self._has_cost_a_worker:  # it has failed, and would cost more
                return None
            if isinstance(behaviour := self._study(sample.function), UnverifiableError):
                raise behaviour
        except UnverifiableError as problem:
            self._note("problem", problem.kind, str(problem))
            return None
        self._behaviour, function = behaviour, sample.function
        function.rewind()
        if sample.note:
            self._note("note", sample.note)
        return {
            "inputs": [self._describe_input(i) for i in range(len(function.leaves))],
            "dimensions_left_out": dimension_bits(
                {*AXES} - {"positions"} if sample.variant else ()
            ),
            "has_own_comparison": sample.compare is not None,
            # What a variant compares does not make a function verified: its lanes may all be equal.
            "is_guess": bool(sample.variant),
            "is_example": sample.is_example,
            "is_exact": sample.is_example and not behaviour.written and only_moves_data(function),
        }

    def draw(self, index: int, seed: int, array: Array) -> None:
        """Fills one lane of an input from the user's generator."""
        function, generator = self._sample.function, self._sample.domains[index]
        assert not isinstance(generator, Domain)
        lane, shape = Strided(**array), function.examples[index].data.shape
        value = generator(np.random.default_rng(seed))
        values = self.framework.to_host(value).values if self.framework.is_tensor(value) else value
        drawn = Host.of(lane.dtype, values).data
        if drawn.shape != shape:
            raise ValueError(
                f"the generator for `{function.leaves[index].name}` gave the shape {drawn.shape}, "
                f"but its example has {shape}"
            )
        # The engine also tries the example without its first axes.
        lane.host.data[...] = drawn if lane.shape == shape else np.resize(drawn, lane.shape)

    @property
    def _keeps_strides(self) -> bool:
        return self._sample.keeps_strides or self._behaviour.needs_strides

    def _given(self, array: Strided, index: int, levels: Sequence[Level]) -> Strided:
        """An input as the function gets it: with the example's strides, if those are kept.

        An array is copied once on its way: here for a mutable tensor, or else by the framework.
        """
        example = self._sample.function.examples[index]
        if self._keeps_strides and layout.is_strided(example):
            axes = batch_axes(len(array.shape), levels, index)
            if len(array.shape) - len(axes) == example.data.ndim:
                return layout.like_example(array.host, example, axes)
        return Staged(array) if self.framework.mutable else array

    def _flat(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> Flat:
        """Under vmap, and on shapes like the example's, the result must have its structure."""
        function = self._sample.function
        if not levels or not self._has_example_ranks(arrays, levels):
            return function

        def keeping_structure(*tensors: Tensor) -> tuple[Tensor, ...]:
            result = function.result_tree(*tensors)
            require_same(self._behaviour.structure, structure_of(function, result))
            return function.tensors_in(result)

        return keeping_structure

    def _attempt(
        self, arrays: Sequence[Strided], levels: Sequence[Level], *, fallback: bool
    ) -> _Attempt:
        """Calls the function. The engine's arrays stay as they are, so it can be called again."""
        framework, function = self.framework, self._sample.function
        function.rewind()
        given = [self._given(array, index, levels) for index, array in enumerate(arrays)]
        inputs = function.wrapped(map(framework.from_strided, given))
        try:
            with framework.fallback(enabled=fallback):
                outputs = batch(framework, self._flat(arrays, levels), levels)(*inputs)
                framework.wait(outputs)
            return _Attempt(given, inputs, self._describe_outputs(outputs, inputs))
        except Exception as error:  # noqa: BLE001 - any exception is the function's answer
            return _Attempt(given, inputs, error.with_traceback(None))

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
                    after.equals(array.host) or after.equals(self._given(array, index, levels).host)
                ):
                    array.host.data[...] = after.data

    def _describe_outputs(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor]
    ) -> list[Record]:
        """The engine copies each from where it lies."""
        hosts = [self.framework.to_host(output) for output in outputs]
        self._alive = hosts, outputs, inputs
        promised = self._behaviour.aliases
        return [
            {
                "address": host.data.ctypes.data,
                "dtype": host.dtype,
                "shape": host.data.shape,
                "strides": host.data.strides,  # in bytes
                "alias": alias_of(self._sample.function, output, inputs),
                "promised_alias": promised[i] if i < len(promised) else ANY_ALIAS,
            }
            for i, (host, output) in enumerate(zip(hosts, outputs))
        ]

    def _has_example_ranks(self, arrays: Sequence[Strided], levels: Sequence[Level]) -> bool:
        return all(
            len(array.shape) - sum(level.in_dims[index] is not None for level in levels)
            == example.data.ndim
            for index, (array, example) in enumerate(zip(arrays, self._sample.function.examples))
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
        is_repeated = level.chunk_size and any(is_unbatched[i] for i in self._behaviour.written)
        return is_repeated or (all(is_unbatched) and not self.framework.mutable)

    def _note_fallback(self, first: str) -> None:
        """With the fallback off a call stops at the first op, so the others are looked for once."""
        if ("fallback", first, "") not in self._notes[self._index]:
            self._note("fallback", first)
            with suppress(Exception):
                for op in self._sample.function.without_rules(self._sample.batchable):
                    self._note("fallback", op)

    def run(self, call: Call) -> Record:
        """With the fallback off at first, since only its absence can be seen reliably."""
        framework, (arrays, levels) = self.framework, _parts_of(call)
        if self._behaviour.written and any(map(self._cannot_write_at, levels)):
            return _refused(Refusal.ALWAYS)
        attempt = self._attempt(arrays, levels, fallback=not levels)
        missing = None
        may_fall_back = levels and framework.has_fallback and not call["no_fallback"]
        if may_fall_back and isinstance(attempt.result, Exception):
            missing = framework.op_without_rule(attempt.result)
        if missing:
            attempt = self._attempt(arrays, levels, fallback=True)
        self._write_back(attempt, arrays, levels)
        overran = any(isinstance(given, Staged) and given.has_overrun() for given in attempt.given)
        # The engine drops a guess whose probe does damage. This leaves it for the cases to report.
        overran &= not (call["is_probe"] and self._sample.variant)
        if not isinstance(result := attempt.result, Exception):
            if missing:
                self._note_fallback(missing)
            return {
                "outputs": result,
                "overran": overran,
                "fell_back": bool(missing),
                "made_bytes": self._behaviour.made_bytes,
            }
        refusal = self._refusal(result, arrays, levels)
        if excuse := framework.excuse(result):
            self._note("note", excuse)
        if missing and any(level.size == 0 for level in levels):
            refusal = Refusal.ALWAYS
            self._note("note", "batch size 0 was not tried: the fallback refuses it")
        return {**_refused(refusal, _for_c(describe_error(result))), "overran": overran}

    def agrees(self, loop: Sequence[Array], vmap: Sequence[Array]) -> bool:
        """The user's comparison of one lane, on results shaped as the function returns them."""
        framework, compare = self.framework, self._sample.compare
        assert compare is not None
        sides = [[Strided(**array).host for array in side] for side in (loop, vmap)]
        # The usual comparisons take NaN for a difference, even from itself.
        if any(np.isnan(host.values).any() for host in sides[0]) and all(map(Host.equals, *sides)):
            return True
        result, is_output = self._behaviour.result, self._sample.function.is_output
        trees = [result.replace(is_output, map(framework.from_host, side)) for side in sides]
        try:
            verdict = compare(*trees)
        except AssertionError:
            return False
        if framework.is_tensor(verdict):
            verdict = framework.to_host(verdict).data
        return verdict is None or bool(np.all(np.asarray(verdict)))

    def attach(self, call: Call, evidence: Evidence) -> str:
        """A failure's attachments, as JSON. It must not run the function, which may crash."""
        sample, (arrays, levels) = self._sample, _parts_of(call)
        self._has_cost_a_worker |= evidence["verdict"] in ("crash", "hang", "memory")
        sample.function.rewind()
        case = _script.Case(
            function=sample.function,
            behaviour=self._behaviour,
            compare=sample.compare,
            inputs=[self._given(array, index, levels) for index, array in enumerate(arrays)],
            keeps_strides=self._keeps_strides,
            levels=levels,
            no_fallback=call["no_fallback"],
            evidence=_script.Evidence(**evidence),
        )
        variant = {"variant": sample.variant} if sample.variant else {}
        return json.dumps({"script": _for_c(_script.write(case)), **variant})

    def collect_garbage(self) -> None:
        """The young generations hold what a few calls leave behind, and are quick to search."""
        gc.collect(1)
