"""A Python function, presented to the engine. The engine calls the public methods here."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _domain, _layout, _script
from ._case import Level, batch
from ._domain import Domain, Generator
from ._engine import AXES
from ._example import ANY_ALIAS, Behaviour, UnverifiableError, alias_of, describe_error, study
from ._frameworks.base import Flat, Framework, Refusal, Tensor
from ._function import Function
from ._host import DTYPE_NUMBERS, ArraySpec, Host, Staged, is_inexact
from ._movement import only_moves_data
from ._notes import Notebook
from ._structure import StructureError, require_same, structure_of

Comparison = Callable[[Any, Any], object]

# To the engine: name, argument, dtype, shape, domain, never batched, never poisoned, written.
InputSpec = tuple[str, int, int, tuple[int, ...], tuple[int, float, float, int], bool, bool, bool]
# To the engine: the inputs, has a comparison, has the example's values, rounds nothing.
Description = tuple[list[InputSpec], bool, bool, bool]
# To the engine: address, dtype, shape, strides in bytes, alias, promised alias.
OutputSpec = tuple[int, int, tuple[int, ...], tuple[int, ...], int, int]
# To the engine: the refusal or 0, its message, the outputs, overran, fell back, bytes made.
Outcome = tuple[int, str, list[OutputSpec], bool, bool, int]


def axis_bits(names: Iterable[str]) -> int:
    return sum(1 << AXES.index(name) for name in names)


@dataclass(frozen=True)
class Sample:
    """A function on one example, with the user's options for each leaf."""

    function: Function
    pinned: frozenset[int] = frozenset()
    domains: Mapping[int, Domain | Generator] = field(default_factory=dict)
    compare: Comparison | None = None
    note: str = ""  # what checking it leaves out
    # The paths that the user has pinned. Tensors in them need not be within reach.
    pinned_paths: tuple[str, ...] = ()
    # Each lane gets the example's strides, even if the function can do without them.
    keeps_strides: bool = False
    is_example: bool = False  # every lane of every input holds the example's own values

    @property
    def batchable(self) -> list[int]:
        return [i for i in range(len(self.function.leaves)) if i not in self.pinned]


class Subject:
    """The samples of one function. They are made only where they run, which may be in a worker."""

    notebook: Notebook  # set by whoever runs it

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
        self.sample_count = most_samples
        self.dtype = DTYPE_NUMBERS[dtype]
        self.costly = costly or framework.costly_shapes
        self.left_out = set(framework.left_out)
        self._make_samples = samples
        self._samples: Sequence[Sample] | None = None
        self._sample: Sample
        self._behaviour: Behaviour
        self._shapes: list[tuple[int, ...]] = []
        self._fallback_ops: set[str] = set()
        self._alive: object = None  # what the engine is reading

    def introduce(self) -> tuple[str, int, int, int, bool, bool, bool, int]:
        framework = self.framework
        abilities = axis_bits(self.left_out), framework.negative_strides, framework.takes_f64
        return (
            self.name,
            self.sample_count,
            self.dtype,
            *abilities,
            self.costly,
            framework.heap_drift,
        )

    def _input_spec(self, index: int, examples: Sequence[Host]) -> InputSpec:
        sample, example = self._sample, examples[index]
        leaf = sample.function.leaves[index]
        others = (n for other in examples if other is not example for n in other.data.shape)
        domain = sample.domains.get(index) or _domain.evident(example, others)
        is_fragile = self.framework.aborts_on_bad_values and (
            not is_inexact(example.dtype) or _domain.is_of_matrices(domain)
        )
        # JAX refuses an index out of a reference's range only when it is not traced.
        has_reference = any(self.framework.is_reference(x.example) for x in sample.function.leaves)
        is_fragile |= has_reference and not is_inexact(example.dtype)
        if index not in sample.pinned | sample.domains.keys() and _domain.is_constant(domain):
            note = f"`{leaf.name}` is the same in all lanes, as its example shows no range"
            self.notebook.add(self.name, "note", f"{note}; `domains` can give it one")
        if index not in sample.pinned and (caveat := self.framework.caveat(leaf.example)):
            self.notebook.add(self.name, "note", caveat)
        if _domain.is_constant(domain):
            self.notebook.add(self.name, "constant", leaf.name)
        return (
            leaf.name,
            leaf.argument,
            DTYPE_NUMBERS[example.dtype],
            example.data.shape,
            _domain.for_engine(domain),
            index in sample.pinned,
            is_fragile or not isinstance(domain, Domain),
            index in self._behaviour.written,
        )

    def describe(self, index: int) -> Description | None:
        """None if the sample is not tried."""
        try:
            if self._samples is None:
                self._samples = self._make_samples()
            if index >= len(self._samples):
                return None
            self._sample = self._samples[index]
            self._sample.function.rewind()
            self._behaviour = study(self._sample.function)
        except UnverifiableError as problem:
            self.notebook.add(self.name, "problem", problem.kind, str(problem))
            return None
        if self._sample.note:
            self.notebook.add(self.name, "note", self._sample.note)
        examples = self._sample.function.examples
        self._shapes = [example.data.shape for example in examples]
        inputs = [self._input_spec(i, examples) for i in range(len(examples))]
        sample = self._sample
        is_exact = (
            sample.is_example and not self._behaviour.written and only_moves_data(sample.function)
        )
        return inputs, sample.compare is not None, sample.is_example, is_exact

    def draw(self, index: int, seed: int, spec: ArraySpec) -> None:
        """Fills one lane of an input from the user's generator."""
        generator = self._sample.domains[index]
        assert not isinstance(generator, Domain)
        lane = Staged(spec)
        value = generator(np.random.default_rng(seed))
        values = self.framework.to_host(value).values if self.framework.is_tensor(value) else value
        drawn = Host.of(lane.dtype, values).data
        if drawn.shape != self._shapes[index]:
            name = self._sample.function.leaves[index].name
            raise ValueError(
                f"the generator for `{name}` gave the shape {drawn.shape}, "
                f"but its example has {self._shapes[index]}"
            )
        # The engine also tries the example without its first axes.
        lane.host.data[...] = np.resize(drawn, lane.shape)
        lane.write_back()

    def _relaid(self, staged: Staged, index: int, levels: Sequence[Level]) -> Staged:
        """An input as the function gets it: with the example's strides, if those are kept."""
        example = self._sample.function.examples[index]
        is_kept = self._sample.keeps_strides or self._behaviour.needs_strides
        if not is_kept or not _layout.is_strided(example):
            return staged
        axes = _layout.batch_axes(len(staged.shape), levels, index)
        if len(staged.shape) - len(axes) != example.data.ndim:
            return staged
        return _layout.like_example(staged.host, example, axes)

    def _flat(self, specs: Sequence[ArraySpec], levels: Sequence[Level]) -> Flat:
        """Under vmap, and on shapes like the example's, the result must have its structure."""
        function = self._sample.function
        if not levels or not self._has_example_ranks(specs, levels):
            return function

        def keeping_structure(*tensors: Tensor) -> tuple[Tensor, ...]:
            result = function.result_tree(*tensors)
            require_same(self._behaviour.structure, structure_of(function, result))
            return function.tensors_in(result)

        return keeping_structure

    def _attempt(
        self, specs: Sequence[ArraySpec], levels: Sequence[Level], *, fallback: bool
    ) -> tuple[list[OutputSpec] | Exception, bool]:
        """The outputs or the exception, and whether the guards around the inputs held."""
        framework, function = self.framework, self._sample.function
        function.rewind()
        staged = [Staged(spec) for spec in specs]
        given = [self._relaid(array, index, levels) for index, array in enumerate(staged)]
        inputs = function.wrapped(map(framework.from_staged, given))
        # A write to one of these does not land in the engine's array by itself.
        copies = [
            (array, tensor, framework.to_host(tensor).copy())
            for array, relaid, tensor in zip(staged, given, inputs)
            if framework.is_reference(tensor) or (framework.mutable and relaid is not array)
        ]
        result: list[OutputSpec] | Exception
        try:
            with framework.fallback(enabled=fallback):
                outputs = batch(framework, self._flat(specs, levels), levels)(*inputs)
                framework.wait(outputs)
            result = self._output_specs(outputs, inputs)
        except Exception as error:  # noqa: BLE001 - any exception is the function's answer
            result = error.with_traceback(None)
        for array, tensor, before in copies:
            if not (after := framework.to_host(tensor)).equals(before):
                array.host.data[...] = after.data
        return result, all([array.write_back() for array in {*staged, *given}])  # noqa: C419

    def _output_specs(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor]
    ) -> list[OutputSpec]:
        hosts = [self.framework.to_host(output) for output in outputs]
        self._alive = hosts, outputs, inputs
        promised = self._behaviour.aliases
        return [
            (
                host.data.__array_interface__["data"][0],
                DTYPE_NUMBERS[host.dtype],
                host.data.shape,
                host.data.strides,
                alias_of(self._sample.function, output, inputs),
                promised[i] if i < len(promised) else ANY_ALIAS,
            )
            for i, (host, output) in enumerate(zip(hosts, outputs))
        ]

    def _has_example_ranks(self, specs: Sequence[ArraySpec], levels: Sequence[Level]) -> bool:
        return all(
            len(spec[2]) - sum(level[1][index] is not None for level in levels) == len(shape)
            for index, (spec, shape) in enumerate(zip(specs, self._shapes))
        )

    def _refusal(
        self, error: Exception, specs: Sequence[ArraySpec], levels: Sequence[Level]
    ) -> Refusal:
        framework = self.framework
        # The example's shapes are known to be valid. With them, an axis too many is the batch's,
        # and without vmap only the values can be at fault.
        is_as_example = self._has_example_ranks(specs, levels)
        if isinstance(error, StructureError):
            return Refusal.ARGUMENT
        if levels:
            is_shared_write = is_as_example and framework.is_surplus_axis_in_write(error)
            return Refusal.UNBATCHABLE if is_shared_write else framework.classify(error)
        if framework.is_about_the_result(error):
            return Refusal.ALWAYS
        return Refusal.DATA if is_as_example else Refusal.ARGUMENT

    def _repeats_a_write(self, levels: Sequence[Level]) -> bool:
        """Each chunk calls the function anew, and so writes again to an unbatched input."""
        return any(
            chunk_size and in_dims[index] is None
            for _, in_dims, _, chunk_size in levels
            for index in self._behaviour.written
        )

    def _writes_a_reference_idly(self, levels: Sequence[Level]) -> bool:
        """JAX refuses any write to an unbatched reference, even at a level that batches nothing."""
        is_idle = any(all(dim is None for dim in in_dims) for _, in_dims, *_ in levels)
        return is_idle and bool(self._behaviour.written) and not self.framework.mutable

    def _note_fallback(self, first: str) -> None:
        """With the fallback off a call stops at the first op, so the others are looked for once."""
        if first in self._fallback_ops:
            return
        self._fallback_ops.add(first)
        with suppress(Exception):
            self._fallback_ops.update(self._sample.function.without_rules(self._sample.batchable))
        for op in self._fallback_ops:
            self.notebook.add(self.name, "fallback", op)

    def run(
        self, specs: Sequence[ArraySpec], levels: Sequence[Level], no_fallback: bool
    ) -> Outcome:
        """With the fallback off at first, since only its absence can be seen reliably."""
        if self._repeats_a_write(levels) or self._writes_a_reference_idly(levels):
            return Refusal.ALWAYS, "", [], False, False, 0
        framework = self.framework
        may_fall_back = bool(levels) and framework.has_fallback and not no_fallback
        pristine = [bytes(spec[0]) for spec in specs] if may_fall_back else []
        result, intact = self._attempt(specs, levels, fallback=not levels)
        missing = framework.op_without_rule(result) if isinstance(result, Exception) else None
        fell_back = False
        if missing and may_fall_back:
            for spec, before in zip(specs, pristine):
                spec[0][:] = before
            result, intact = self._attempt(specs, levels, fallback=True)
            fell_back = not isinstance(result, Exception)
        if missing and fell_back:
            self._note_fallback(missing)
        if not isinstance(result, Exception):
            return 0, "", result, not intact, fell_back, self._behaviour.made_bytes
        refusal = self._refusal(result, specs, levels)
        if excuse := framework.excuse(result):
            self.notebook.add(self.name, "note", excuse)
        if missing and may_fall_back and any(size == 0 for size, *_ in levels):
            refusal = Refusal.ALWAYS
            self.notebook.add(
                self.name, "note", "batch size 0 was not tried: the fallback refuses it"
            )
        return refusal, describe_error(result), [], not intact, fell_back, 0

    def agrees(self, loop: Sequence[ArraySpec], vmap: Sequence[ArraySpec]) -> bool:
        """The user's comparison of one lane, on results shaped as the function returns them."""
        framework, compare = self.framework, self._sample.compare
        assert compare is not None
        pairs = [(Staged(a).host, Staged(b).host) for a, b in zip(loop, vmap)]
        # The usual comparisons take NaN for a difference, even from itself.
        if any(np.isnan(a.values).any() for a, _ in pairs) and all(a.equals(b) for a, b in pairs):
            return True
        trees = [
            self._behaviour.result.replace(
                self._sample.function.is_output,
                (framework.from_host(Staged(spec).host) for spec in specs),
            )
            for specs in (loop, vmap)
        ]
        try:
            verdict = compare(*trees)
        except AssertionError:
            return False
        if framework.is_tensor(verdict):
            verdict = framework.to_host(verdict).data
        return verdict is None or bool(np.all(np.asarray(verdict)))

    def witness(
        self,
        specs: Sequence[ArraySpec],
        levels: Sequence[Level],
        no_fallback: bool,
        evidence: tuple[Any, ...],
    ) -> str:
        """Writes the script for a failing case. It must not run the function, which may crash."""
        self._sample.function.rewind()
        case = _script.Case(
            function=self._sample.function,
            behaviour=self._behaviour,
            compare=self._sample.compare,
            inputs=[self._relaid(Staged(spec), i, levels) for i, spec in enumerate(specs)],
            keeps_strides=self._sample.keeps_strides or self._behaviour.needs_strides,
            levels=levels,
            no_fallback=no_fallback,
            evidence=_script.Evidence(*evidence),
        )
        self.notebook.add(self.name, "script", "")
        return _script.write(case)

    def collect_garbage(self) -> None:
        """The young generations hold what a few calls leave behind, and are quick to search."""
        gc.collect(1)
