"""A Python function, presented to the engine. The engine calls the public methods here."""

from __future__ import annotations

import gc
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from traceback import format_exception
from typing import TYPE_CHECKING

import numpy as np

from .._arrays.domain import Domain, is_constant, is_of_matrices
from .._arrays.host import Host, Strided, is_inexact
from .._engine import AXES, DTYPES
from .._frameworks.base import Framework
from .._functions import modes
from .._functions.attributes import attributes_of
from .._functions.batching import RANDOMNESS
from .._functions.example import Behaviour, UnverifiableError, describe_error, study
from .._functions.function import Function
from .._functions.movement import only_moves_data
from .._functions.sample import Sample
from .._words import some_of
from .attachments import attachments_of
from .calling import Caller, Record, for_c
from .drawing import OFF_FORM, Drawing
from .tracing import TracingCaller
from .variations import Variations

if TYPE_CHECKING:
    from .._engine import Array, Call, Evidence, Outcome

_DEATHS = "crash", "hang", "memory"


def dimension_bits(names: Iterable[str]) -> int:
    return sum(1 << AXES.index(name) for name in names)


def _studied(function: Function) -> Behaviour | UnverifiableError:
    try:
        function.rewind()
        return study(function)
    except UnverifiableError as problem:
        return problem


def _drawings(make_samples: Callable[[], Sequence[Sample]]) -> list[Drawing]:
    drawings = list(map(Drawing, make_samples()))
    off_form = drawings[0].off_form() if drawings else None
    return [*drawings, Drawing(off_form)] if off_form else drawings


def _quoted(names: Iterable[str]) -> str:
    return some_of([f"`{name}`" for name in names], 1)


def _other_dtypes(sample: Sample) -> Iterable[str]:
    """The user's `compare` allows for the example's rounding, and expects its kind of number."""
    function, framework = sample.function, sample.function.framework
    if all(example.dtype == "bool" for example in function.examples):
        return ()
    wide = {"f64", "c128", "i64", "u64"}
    dtypes = {*DTYPES} if framework.takes_f64 else {*DTYPES} - wide
    if sample.rtol or sample.atol:  # the rule is approximate, and integers must be equal
        dtypes -= {"i32"}
    return dtypes & {"f64", "i64", "i16", "i8"} if sample.compare else dtypes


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
        self._introduction: Record = {
            "name": name,
            "device_type": framework.device_type if framework.is_on_gpu else None,
            "sample_count": most_samples + 1,
            "dtype": dtype,
            "dimensions_left_out": dimension_bits(framework.left_out),
            "no_negative_strides": not framework.negative_strides,
            "takes_f64": framework.takes_f64,
            "costly": costly or bool(framework.compiler),
            "makes_drafts": bool(framework.compiler),
            "takes_copies": framework.mutable,
            "heap_drift": framework.heap_drift,
            "has_unruly_heap": framework.has_unruly_heap,
            "obeys_rounding_mode": framework.obeys_rounding_mode,
        }
        self._samples = cache(partial(_drawings, samples))
        self._study = cache(_studied)
        # For each sample, its notes in the order that they were made.
        self._notes: dict[int, dict[tuple[str, str, str], None]] = defaultdict(dict)
        # These are of the sample that was last described.
        self._index = 0
        self._is_described = False
        self._sample: Sample
        self._drawing: Drawing
        self._behaviour: Behaviour
        self._caller: Caller
        self._variations: Variations
        self._has_cost_a_worker = False

    def introduce(self) -> Record:
        return self._introduction

    def _note(self, topic: str, key: str, text: str = "") -> None:
        self._notes[self._index][topic, key, text] = None

    def _note_narrow_guesses(self) -> None:
        leaves, moved = self._sample.function.leaves, self._drawing.moved()
        for name in filter(moved.get, moved):
            self._note("constant", name)
        if moved:
            note = f"values for {_quoted(moved)} were kept near the example's"
            self._note("note", f"{note}, since others gave little to compare; see `domains`")
        guesses = self._drawing.guesses
        lone = [leaves[i].name for i in self._sample.batchable if is_constant(guesses.get(i))]
        if lone:
            note = f"{_quoted(lone)} is the same in all lanes, as its example shows no range"
            self._note("note", f"{note}; `domains` can give it one")

    def notes(self) -> str:
        """Each is JSON in a string, whose escapes can carry any of Python's texts."""
        if self._is_described and not self._sample.variant:
            self._note_narrow_guesses()
        return json.dumps([json.dumps(note) for note in self._notes[self._index]])

    @property
    def _is_varied(self) -> bool:
        """A derivative is none of the user's calls."""
        return self._sample.function in self._sample.calls and not self._sample.variant

    def _describe_input(self, index: int) -> Record:
        sample, domain = self._sample, self._drawing.domain(index)
        leaf, example = sample.function.leaves[index], sample.function.examples[index]
        is_fragile = self.framework.aborts_on_bad_values and is_of_matrices(domain)
        is_fragile |= self.framework.aborts_on_bad_indices and not is_inexact(example.dtype)
        # JAX refuses an index out of a reference's range only when it is not traced.
        has_reference = any(self.framework.is_reference(x.example) for x in sample.function.leaves)
        is_fragile |= has_reference and not is_inexact(example.dtype)
        is_fragile |= self._drawing.holds_index(index)
        if index not in sample.pinned and (caveat := self.framework.caveat(leaf.example)):
            self._note("note", caveat)
        if is_constant(domain):
            self._note("constant", leaf.name)
        return {
            "name": leaf.name,
            "argument": leaf.argument,
            "dtype": example.dtype,
            "shape": example.data.shape,
            **self._drawing.for_engine(index, domain),
            "never_batched": index in sample.pinned,
            "bundled_with": sample.bundled.get(index, -1) + 1,
            "never_poisoned": is_fragile or not isinstance(domain, Domain),
            "written": index in self._behaviour.written,
            "fixed_shape": self._is_varied
            and (self._behaviour.needs_strides or self._drawing.keeps_shape(index)),
        }

    def _left_out(self) -> Iterable[str]:
        is_off_form = self._sample.variant == OFF_FORM
        if is_off_form and not self._sample.is_strict:
            return {*AXES} - {"poison", "masking", "extremes", "singular", "shared_memory"}
        if dimensions := self._sample.effort.dimensions:
            return {*AXES} - dimensions | {*self._sample.function.batching.left_out(self.framework)}
        if self._sample.variant and not is_off_form:
            return {*AXES} - {"positions"}
        return self._sample.function.batching.left_out(self.framework)

    def _unfit_dimensions(self) -> Iterable[str]:
        function, reasons = self._sample.function, {}
        if self._behaviour.needs_strides:
            reasons["shared_memory"] = "each argument needs strides of its own"
        if self.framework.aborts_on_bad_values and self.framework.aborts_if_singular(
            function, function.fresh_inputs()
        ):
            reason = "a matrix that cannot be factored would end the process"
            reasons |= dict.fromkeys(("extremes", "singular", "shared_memory"), reason)
        for dimension, reason in reasons.items():
            self._note("left out", dimension, reason)
        return reasons

    def describe(self, index: int) -> Record | bytes:
        """If the sample is not tried it gives the reason, which may be empty."""
        self._index, self._is_described = index, False
        try:
            if index >= len(self._samples()):
                return b""
            self._drawing = self._samples()[index]
            self._sample = sample = self._drawing.sample
            if sample.variant and self._has_cost_a_worker:  # it has failed, and would cost more
                return b""
            # A call notes the state that it first finds, which another's cases may have spoiled.
            for call in sample.calls if len(sample.calls) > 1 else ():
                call.rewind()
            if isinstance(behaviour := self._study(sample.function), UnverifiableError):
                raise behaviour
        except UnverifiableError as problem:
            self._note("problem", problem.kind, str(problem))
            return for_c(str(problem)).encode()
        self._behaviour, function, self._is_described = behaviour, sample.function, True
        self._caller = (TracingCaller if function.compiler else Caller)(
            sample, behaviour, self._note
        )
        is_varied = self._is_varied
        attributes = attributes_of(function, sample.pinned_paths, sample.calls) if is_varied else []
        self._variations = Variations(self._caller, self._drawing, attributes)
        dtypes = _other_dtypes(sample) if is_varied and not behaviour.needs_strides else ()
        unfit = self._unfit_dimensions()
        function.rewind()
        if sample.note:
            self._note("note", sample.note)
        return {
            "modes": sum(1 << mode for mode in modes.modes_of(sample, behaviour)),
            "inputs": [self._describe_input(i) for i in range(len(function.leaves))],
            "dimensions_left_out": dimension_bits({*self._left_out(), *unfit}),
            "traced": tuple(map(dimension_bits, self._caller.traced_dimensions)),
            "has_own_comparison": sample.compare is not None,
            # What a variant compares does not make a function verified: its lanes may all be equal.
            "is_guess": bool(sample.variant),
            "is_example": sample.is_example,
            "is_exact": sample.is_example and not behaviour.written and only_moves_data(function),
            "rtol": sample.rtol,
            "atol": sample.atol,
            "randomness": RANDOMNESS.index(function.batching.randomness),
            "collective_lanes": function.collective_lanes,
            "is_off_form": sample.variant == OFF_FORM,
            "most_cases": min({self._caller.most_cases, sample.effort.most_cases} - {0}, default=0),
            "most_in_dims": sample.effort.most_in_dims,
            "is_varied": is_varied,
            "attributes": [attribute.record() for attribute in attributes],
            "other_dtypes": sum(1 << DTYPES.index(dtype) for dtype in dtypes),
        }

    def draw(self, index: int, seed: int, array: Array) -> None:
        self._drawing.draw(index, seed, Strided(*array))

    def refine(self, index: int, closeness: int, seed: int, array: Array) -> None:
        self._drawing.refine(index, closeness, seed, Strided(*array))

    def run(self, call: Call) -> Outcome | str:
        self._sample.function.draw = call.draw
        if call.is_probe:  # the engine may still be fitting its guesses
            self._drawing.closeness.clear()
        if call.variation is None:
            return self._caller.run(call)
        if call.is_probe:
            return self._variations.probe(call, self._can_compare)
        if call.levels:
            self._variations.note_coverage(call, self._note)
        caller = self._variations.caller_for(call.variation)
        caller.sample.function.draw = call.draw
        return caller.run(call)

    def run_many(self, calls: Sequence[Call]) -> list[Outcome | str]:
        has_room = (self._variations.caller_for(call.variation).prepare(call) for call in calls)
        count = next((made for made, goes_on in enumerate(has_room, 1) if not goes_on), len(calls))
        return list(map(self.run, calls[:count]))

    def close(self) -> None:
        """The caller refers back to this, so all that it holds would wait for a collection."""
        vars(self).pop("_caller", None)
        vars(self).pop("_variations", None)

    def _can_compare(self, outputs: Sequence[Host]) -> bool:
        """The user's comparison may expect the example's outputs."""
        if self._sample.compare is None:
            return True
        with suppress(Exception):
            count = len(self._sample.function.tensors_in(self._behaviour.result))
            return len(outputs) == count and self._compare([outputs, outputs])
        return False

    def agrees(self, loop: Sequence[Array], vmap: Sequence[Array]) -> bool:
        """The user's comparison of one lane, on results shaped as the function returns them."""
        return self._compare([[Strided(*array).host for array in side] for side in (loop, vmap)])

    def _compare(self, sides: Sequence[Sequence[Host]]) -> bool:
        framework, compare = self.framework, self._sample.compare
        assert compare is not None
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
        """A failure's attachments, as JSON."""
        self._has_cost_a_worker |= evidence["as_given"] and evidence["verdict"] in _DEATHS
        may_run_lane = evidence["may_call"] and evidence["verdict"] != "plain_call"
        caller = self._variations.caller_to_explain(call, may_run_lane=may_run_lane)
        texts = attachments_of(caller, call, evidence)
        return json.dumps({name: for_c(text) for name, text in texts.items()})

    def attach_exception(self, error: Exception) -> str:
        """Those of one that another of these methods has raised, in a survey."""
        texts = {"exception": describe_error(error), "traceback": "".join(format_exception(error))}
        return json.dumps({name: for_c(text) for name, text in texts.items()})

    def collect_garbage(self) -> int:
        """The young generations hold what a few calls leave behind, and are quick to search."""
        gc.collect(1)
        return self.framework.bytes_on_device()
